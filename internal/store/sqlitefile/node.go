package sqlitefile

import (
	"encoding/binary"
	"slices"
)

// The kinds of b-tree page. A table WITHOUT ROWID is stored as an index.
const (
	indexInterior = 2
	tableInterior = 5
	indexLeaf     = 10
	tableLeaf     = 13
)

// A node is what can be read of one page of a b-tree.
type node struct {
	rows     []Row
	children []uint32
	whole    bool
}

// node reads a page: a header, pointers to its cells, a gap, and the cells.
func (f *File) node(number uint32) (n node) {
	page := f.page(number)
	header := cursor{data: page}
	if number == 1 {
		header.take(HeaderSize)
	}
	fields := header.take(8)
	kind, cells, contentStart := fields[0], binary.BigEndian.Uint16(fields[3:]), binary.BigEndian.Uint16(fields[5:])
	switch kind {
	case indexInterior, tableInterior:
		n.children = append(n.children, header.uint32())
	case indexLeaf, tableLeaf:
	default:
		return n
	}
	n.whole = true
	pointers := header.take(min(2*int64(cells), int64(len(header.data))))
	for pointer := range slices.Chunk(pointers, 2) {
		offset := binary.BigEndian.Uint16(pointer)
		// What lies before the start of the content has been deleted.
		if offset < contentStart || offset >= PageSize || !f.readCell(kind, page[offset:], &n) {
			n.whole = false
		}
	}
	return n
}

// readCell adds a cell's child and row to a node, and reports whether it could.
func (f *File) readCell(kind byte, data []byte, n *node) bool {
	cell := cursor{data: data}
	if kind == indexInterior || kind == tableInterior {
		n.children = append(n.children, cell.uint32())
	}
	if kind == tableInterior {
		return !cell.overrun
	}
	var id int64
	size := cell.varint()
	if kind == tableLeaf {
		id = cell.varint()
	}
	payload, found := f.payload(kind, size, &cell)
	values, decoded := decodeRecord(payload)
	if !found || !decoded {
		return false
	}
	n.rows = append(n.rows, Row{ID: id, Values: values})
	return true
}

// payload returns a record, of which a long one goes on in a chain of overflow pages.
func (f *File) payload(kind byte, size int64, cell *cursor) (payload []byte, ok bool) {
	const (
		perOverflowPage = PageSize - 4
		minLocal        = (PageSize-12)*32/255 - 23
	)
	maxLocal := int64((PageSize-12)*64/255 - 23)
	if kind == tableLeaf {
		maxLocal = PageSize - 35
	}
	if size <= maxLocal {
		payload = cell.take(size)
		return payload, !cell.overrun
	}
	local := minLocal + (size-minLocal)%perOverflowPage
	if local > maxLocal {
		local = minLocal
	}
	payload = append(payload, cell.take(local)...)
	seen := map[uint32]bool{}
	next := cell.uint32()
	for int64(len(payload)) < size {
		if next == 0 || next > f.lastPage || seen[next] {
			return nil, false
		}
		seen[next] = true
		page := f.page(next)
		payload, next = append(payload, page[4:]...), binary.BigEndian.Uint32(page)
	}
	return payload[:size], !cell.overrun && next == 0
}
