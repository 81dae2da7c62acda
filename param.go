package btlua

import (
	"math"
	"reflect"
	"strconv"
	"strings"

	"github.com/btlua/btlua/host"
	"github.com/btlua/btlua/host/blackboard"
	"github.com/btlua/btlua/internal/fault"
	"github.com/btlua/btlua/internal/govalue"
	"github.com/btlua/btlua/internal/tomldoc"
)

// Param is a parameter of a Go node, which a tree gives as a literal or as "$key".
//
// Its field's tag has the name and any of default=, min=, max=, values=a|b|c (for
// an enum) and optional, as in `btlua:"rate,default=5,min=0" doc:"Per second."`.
type Param[T any] struct{ arg *host.Arg }

// Get returns the parameter's value now; the zero T if it is unset, or does not fit.
func (p Param[T]) Get(c *Context) (value T) {
	v := p.arg.Value(*c)
	switch to := any(&value).(type) { // the common types, without allocating
	case *float64:
		*to = v.Number()
	case *int:
		*to = int(v.Number())
	case *bool:
		*to = v.Bool()
	case *string:
		*to = v.Text()
	case *Vec:
		*to = v.Vec()
	case *ActorID:
		*to = v.Actor()
	case *Value:
		*to = v
	default:
		return reflected[T](c, p.arg.Name, v)
	}
	return value
}

func reflected[T any](c *Context, name string, v Value) (value T) {
	if v.Type() != 0 {
		if err := govalue.Into(c.Host(), v, reflect.ValueOf(&value).Elem()); err != nil {
			c.Error(fault.New("bad-parameter", "the parameter %q: %w", name, err))
		}
	}
	return value
}

// IsSet tells whether the parameter holds a value other than its type's empty one.
func (p Param[T]) IsSet(c *Context) bool { return p.arg.Value(*c).IsSet() }

// Key is a parameter that names a key for the node to read and write.
type Key[T any] struct{ Param[T] }

// Set writes the key. For an optional one that the tree left out it does nothing.
func (k Key[T]) Set(c *Context, value T) error {
	if k.arg.Key == nil {
		return nil
	}
	v, err := valueOf(c, value)
	if err != nil {
		return err
	}
	return k.arg.Set(*c, v)
}

func valueOf[T any](c *Context, value T) (Value, error) {
	switch from := any(&value).(type) { // the common types, without allocating
	case *float64:
		return blackboard.FloatValue(*from), nil
	case *int:
		if math.Abs(float64(*from)) < 1<<53 {
			return blackboard.FloatValue(float64(*from)), nil
		}
	case *bool:
		return blackboard.BoolValue(*from), nil
	case *string:
		return blackboard.StringValue(*from), nil
	case *Vec:
		return blackboard.VectorValue(*from), nil
	case *ActorID:
		return blackboard.ActorValue(*from), nil
	case *Value:
		return *from, nil
	}
	return govalue.From(c.Host(), reflect.ValueOf(value))
}

// Clear gives the key its type's empty value.
func (k Key[T]) Clear(c *Context) error {
	if k.arg.Key == nil {
		return nil
	}
	return k.arg.Set(*c, Value{})
}

// parameter is a pointer to a Param or a Key of any type.
type parameter interface {
	describe() (reflect.Type, host.ParamForm)
	bind(*host.Arg)
}

func (*Param[T]) describe() (reflect.Type, host.ParamForm) {
	return reflect.TypeFor[T](), host.LiteralOrKey
}
func (*Key[T]) describe() (reflect.Type, host.ParamForm) { return reflect.TypeFor[T](), host.KeyName }
func (p *Param[T]) bind(arg *host.Arg)                   { p.arg = arg }

// declare reads a parameter's field.
func declare(field reflect.StructField, tagged govalue.Field, of parameter) (p host.Param, err error) {
	goType, form := of.describe()
	p = host.Param{Name: tagged.Label, Doc: field.Tag.Get("doc"), Type: govalue.TypeOf(goType), Form: form}
	first, hasDefault := "", false
	for _, option := range tagged.Options {
		name, text, _ := strings.Cut(option, "=")
		number, notNumber := strconv.ParseFloat(text, 64)
		switch {
		case option == "optional":
			p.Optional = true
		case name == "default":
			first, hasDefault = text, true
		case name == "values" && p.Type == blackboard.String:
			p.Type, p.Values = blackboard.Enum, strings.Split(text, "|")
		case name == "min" && notNumber == nil:
			p.Min = &number
		case name == "max" && notNumber == nil:
			p.Max = &number
		default:
			return p, fault.New("bad-class", "the tag of its field %s has %q, which means nothing for a %s", field.Name, option, goType)
		}
	}
	if form == host.KeyName && p.Type == blackboard.String {
		p.Type |= blackboard.Enum | blackboard.Class
	}
	switch {
	case !hasDefault:
	case p.Type&^(blackboard.String|blackboard.Enum) == 0:
		p.Default = blackboard.StringValue(first)
	default:
		var faults fault.List
		fields, ok := tomldoc.Parse("", []byte("v = "+first), &faults)
		if !ok {
			return p, fault.New("bad-class", "the default of its field %s is not a TOML value", field.Name)
		}
		p.Default = fields[0].Value.Value()
	}
	return p, nil
}
