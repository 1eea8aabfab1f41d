package values

// appendVariant appends what a variant holds, as JSON.
func appendVariant(buf []byte, v any) []byte {
	panic("values: variants cannot be printed yet")
}
