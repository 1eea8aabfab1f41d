package expr

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"strconv"
	"strings"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/bergscope/bergscope/inspectcore/api"
	"github.com/bergscope/bergscope/inspectcore/values"
)

// literal gives an operand the column's type. A number that the type cannot
// hold, such as 1.5 for an int, gives its neighbour in the type, and side is
// 1 if the number is above that neighbour and -1 if it is below.
func literal(column Column, o operand) (v any, side int, err *api.Error) {
	t := column.Field().Type
	if _, alwaysNull := t.(iceberg.UnknownType); alwaysNull || o.isNull() {
		return nil, 0, nil
	}
	refuse := func(shown any) *api.Error {
		return o.at.mark(api.Errorf(api.BadArgument, "the column %q is of type %s, and %.60v is not", column, values.TypeName(t), shown).
			Try("Compare it with a value such as %s.", example(t)))
	}
	if o.kind == valueLiteral {
		if reflect.TypeOf(o.value) == reflect.TypeOf(zero(t)) {
			return o.value, 0, nil
		}
		err = refuse(fmt.Sprintf("the %T %v", o.value, o.value))
		if _, isBool := o.value.(bool); isBool { // a column that stands alone is compared with TRUE too
			err.Cause = fmt.Sprintf("the column %q is of type %s, so it is neither true nor false", column, values.TypeName(t))
		}
		return nil, 0, err
	}
	shown := o.text
	if o.kind == stringLiteral {
		shown = "'" + shown + "'"
	}
	var ok bool
	switch t := t.(type) {
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.DecimalType:
		v, side, ok = exactNumber(t, o.text)
	case iceberg.Float32Type:
		var f float64
		f, side, ok = floatNumber(o.text, 32)
		v = float32(f)
	case iceberg.Float64Type:
		v, side, ok = floatNumber(o.text, 64)
	case iceberg.StringType:
		if v, ok = o.text, o.kind == stringLiteral; !ok {
			return nil, 0, refuse(shown).Try("Put it in single quotes: '%.60s'.", o.text)
		}
	default:
		var parseErr error
		v, parseErr = values.Parse(t, o.text)
		if ok = o.kind == stringLiteral; ok && parseErr != nil {
			return nil, 0, o.at.mark(api.AsError(parseErr).Try("Compare %q with a value such as %s.", column, example(t)))
		}
	}
	if !ok {
		return nil, 0, refuse(shown)
	}
	return v, side, nil
}

// floatNumber rounds to the column's precision, so that 0.1 finds the float that was written as 0.1.
func floatNumber(text string, bits int) (f float64, side int, ok bool) {
	f, err := strconv.ParseFloat(strings.TrimSpace(text), bits)
	if errors.Is(err, strconv.ErrRange) {
		return f, -int(math.Copysign(1, f)), true // just short of an infinity
	}
	return f, 0, err == nil
}

func exactNumber(t iceberg.Type, text string) (v any, side int, ok bool) {
	number, ok := rational(text)
	if !ok {
		return nil, 0, false
	}
	low, high := big.NewInt(math.MinInt64), big.NewInt(math.MaxInt64)
	switch t := t.(type) {
	case iceberg.Int32Type:
		low, high = big.NewInt(math.MinInt32), big.NewInt(math.MaxInt32)
	case iceberg.DecimalType:
		high = decimal128.GetMaxValue(int32(t.Precision())).BigInt()
		low.Neg(high)
		number.Mul(number, new(big.Rat).SetInt(new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(t.Scale())), nil)))
	}
	floor := new(big.Int).Div(number.Num(), number.Denom())
	switch {
	case floor.Cmp(low) < 0:
		floor, side = low, -1
	case floor.Cmp(high) > 0:
		floor, side = high, 1
	case !number.IsInt():
		side = 1
	}
	switch t.(type) {
	case iceberg.Int32Type:
		return int32(floor.Int64()), side, true
	case iceberg.Int64Type:
		return floor.Int64(), side, true
	}
	return decimal128.FromBigInt(floor), side, true
}

// rational reads a decimal number exactly, unless its digits or exponent are absurd.
func rational(text string) (*big.Rat, bool) {
	text = strings.TrimSpace(text)
	unsigned := strings.TrimLeft(text, "+-")
	_, exponent, _ := strings.Cut(strings.ToLower(unsigned), "e")
	if numberLength(unsigned) != len(unsigned) || len(text) > 400 || len(strings.TrimLeft(exponent, "+-0")) > 3 {
		return nil, false
	}
	return new(big.Rat).SetString(text)
}

// compareLiterals folds a test without a column, such as 1 = 1.
func compareLiterals(op Op, a, b operand) (*Predicate, *api.Error) {
	x, xOK := rational(a.text)
	y, yOK := rational(b.text)
	switch {
	case a.isNull() || b.isNull():
		return constant(false), nil
	case a.kind == numberLiteral && b.kind == numberLiteral && xOK && yOK:
		return constant(op.holds(x.Cmp(y))), nil
	case a.kind == valueLiteral && b.kind == valueLiteral:
		return constant(op.holds(compare(a.value, b.value))), nil
	}
	// 'status' = 'paid' is valid SQL, and never what was meant.
	return nil, a.at.mark(api.Errorf(api.Invalid, "this test names no column").
		Try(`Write a column's name bare or in "double quotes"; 'single quotes' make a value.`))
}

// zero is a scalar of the Go type that holds t.
func zero(t iceberg.Type) any {
	switch t.(type) {
	case iceberg.BooleanType:
		return false
	case iceberg.Int32Type, iceberg.DateType:
		return int32(0)
	case iceberg.Float32Type:
		return float32(0)
	case iceberg.Float64Type:
		return float64(0)
	case iceberg.StringType:
		return ""
	case iceberg.DecimalType:
		return decimal128.Num{}
	case iceberg.BinaryType, iceberg.FixedType, iceberg.UUIDType:
		return []byte(nil)
	}
	return int64(0)
}

func example(t iceberg.Type) string {
	switch t.(type) {
	case iceberg.BooleanType:
		return "TRUE"
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.Float32Type, iceberg.Float64Type, iceberg.DecimalType:
		return "42"
	case iceberg.StringType:
		return "'text'"
	case iceberg.DateType:
		return "'2024-01-31'"
	case iceberg.TimeType:
		return "'12:00:00'"
	case iceberg.UUIDType:
		return "'f79c3e09-677c-4bbd-a479-3f349cb785e7'"
	case iceberg.BinaryType, iceberg.FixedType:
		return "'00ff', in hex"
	}
	return "'2024-01-31 12:00:00'"
}
