package sqlitefile

import (
	"encoding/binary"
)

// A Row is a record of a table or an index.
type Row struct {
	// ID is the rowid in a table. A column that is an alias of it holds NULL.
	ID int64
	// Values are each nil, an int64 or a string. They are in the stored order, which WITHOUT ROWID begins with the key.
	Values []any
}

// Scan copies the values to a *string or *int64 each, and reports whether their number and types fit.
func (r Row) Scan(targets ...any) bool {
	fits := len(targets) == len(r.Values)
	for i := 0; fits && i < len(targets); i++ {
		switch target := targets[i].(type) {
		case *string:
			*target, fits = r.Values[i].(string)
		case *int64:
			*target, fits = r.Values[i].(int64)
		default:
			fits = false
		}
	}
	return fits
}

// decodeRecord takes no floats or blobs, since tyba stores none.
func decodeRecord(payload []byte) (values []any, ok bool) {
	body := cursor{data: payload}
	headerSize := body.varint()
	header := cursor{data: body.take(headerSize - int64(len(payload)-len(body.data)))}
	for len(header.data) > 0 && !body.overrun {
		switch serialType := header.varint(); {
		case serialType == 0:
			values = append(values, nil)
		case serialType >= 1 && serialType <= 6:
			values = append(values, signed(body.take([]int64{1, 2, 3, 4, 6, 8}[serialType-1])))
		case serialType == 8 || serialType == 9:
			values = append(values, serialType-8)
		case serialType >= 13 && serialType%2 == 1:
			values = append(values, string(body.take((serialType-13)/2)))
		default:
			return nil, false
		}
	}
	return values, !header.overrun && !body.overrun && len(body.data) == 0
}

func signed(data []byte) (value int64) {
	for i, b := range data {
		if i == 0 {
			value = int64(int8(b))
		} else {
			value = value<<8 | int64(b)
		}
	}
	return value
}

// A cursor reads bytes in order. Past their end it returns nothing or zero, and notes the overrun.
type cursor struct {
	data    []byte
	overrun bool
}

func (c *cursor) take(count int64) []byte {
	if count < 0 || count > int64(len(c.data)) {
		c.data, c.overrun = nil, true
		return nil
	}
	taken := c.data[:count]
	c.data = c.data[count:]
	return taken
}

func (c *cursor) uint32() uint32 {
	if data := c.take(4); data != nil {
		return binary.BigEndian.Uint32(data)
	}
	return 0
}

// varint reads up to eight bytes of seven bits, the highest first, and then one of eight.
func (c *cursor) varint() (value int64) {
	for i := 0; ; i++ {
		b := c.take(1)
		switch {
		case b == nil:
			return 0
		case i == 8:
			return value<<8 | int64(b[0])
		case b[0] < 0x80:
			return value<<7 | int64(b[0])
		}
		value = value<<7 | int64(b[0]&0x7f)
	}
}
