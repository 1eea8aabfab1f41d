package expr

import (
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the dotted name that typed is likeliest a slip for, or "".
func Nearest(typed string, names []string) (nearest string) {
	typed = strings.ToLower(typed[:min(len(typed), 200)]) // the distance takes quadratic time
	best := max(2, len(typed)/3) + 1
	for _, name := range names {
		lower := strings.ToLower(name)
		bare := lower[strings.LastIndexByte(lower, '.')+1:]
		if distance := min(levenshtein.ComputeDistance(typed, lower), levenshtein.ComputeDistance(typed, bare)+1); distance < best {
			nearest, best = name, distance
		}
	}
	return nearest
}
