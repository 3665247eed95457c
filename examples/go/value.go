package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"math/big"
)

// A value is read from nigari's lossless form. Its data is nil, a bool, a string, a *big.Float, a []any, a
// map[string]any or unknown. This program prints no value, so it needs no marks.
type value struct{ data any }

type unknown struct{}

type content struct {
	String                        *string
	Bool                          *bool
	Number                        []any
	Unknown                       []any
	List, Set, Tuple, Map, Object *collection
}

type collection struct {
	Length int
	Keys   []string
}

// UnmarshalJSON reads the parts onto a stack, from which each collection takes the elements that came before it.
func (v *value) UnmarshalJSON(text []byte) error {
	// An array of one leaves out the second half of each part, its marks.
	var form struct{ Parts [][1]content }
	if err := json.Unmarshal(text, &form); err != nil {
		return err
	}
	var stack []any
	take := func(count int) []any {
		taken := append([]any{}, stack[len(stack)-count:]...)
		stack = stack[:len(stack)-count]
		return taken
	}
	for _, part := range form.Parts {
		var data any
		switch it := part[0]; {
		case it.String != nil:
			data = *it.String
		case it.Bool != nil:
			data = *it.Bool
		case it.Unknown != nil:
			data = unknown{}
		case it.Number != nil:
			number, _, err := big.ParseFloat(it.Number[0].(string), 0, uint(it.Number[1].(float64)), big.ToNearestEven)
			if err != nil {
				return err
			}
			data = number
		case cmp.Or(it.List, it.Set, it.Tuple) != nil:
			data = take(cmp.Or(it.List, it.Set, it.Tuple).Length)
		case cmp.Or(it.Map, it.Object) != nil:
			keys, entries := cmp.Or(it.Map, it.Object).Keys, map[string]any{}
			for at, element := range take(len(keys)) {
				entries[keys[at]] = element
			}
			data = entries
		}
		stack = append(stack, data)
	}
	if len(stack) != 1 {
		return errors.New("the parts do not make one value")
	}
	v.data = stack[0]
	return nil
}

// text gives an attribute of an object, if that is a known string.
func (v value) text(name string) (string, bool) {
	attributes, _ := v.data.(map[string]any)
	text, ok := attributes[name].(string)
	return text, ok
}
