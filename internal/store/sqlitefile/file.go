// Package sqlitefile reads the rows of an SQLite database past a damaged page, where SQLite stops.
// Its recovery extension is not in the Go port. The format is described at https://sqlite.org/fileformat2.html.
package sqlitefile

import (
	"encoding/binary"
	"io"
)

// PageSize is SQLite's default, which tyba never changes.
const PageSize = 4096

// Offsets in the header at the start of the first page.
const (
	offsetFreeList    = 32
	offsetUserVersion = 60
	// HeaderSize is the size of that header.
	HeaderSize = 100
)

// A File is a database as its log leaves it.
type File struct {
	main, log io.ReaderAt
	// logged has the offset of each page's last committed copy in the log.
	logged   map[uint32]int64
	lastPage uint32
}

// New returns the database in main, which has that size, with a log that may be empty.
func New(main io.ReaderAt, size int64, log io.ReaderAt) *File {
	f := &File{main: main, log: log, logged: readLog(log), lastPage: uint32((size + PageSize - 1) / PageSize)}
	for number := range f.logged {
		f.lastPage = max(f.lastPage, number)
	}
	return f
}

// page returns zeros for what is missing, which no structure takes for valid.
func (f *File) page(number uint32) []byte {
	page := make([]byte, PageSize)
	if offset, logged := f.logged[number]; logged {
		_, _ = f.log.ReadAt(page, offset)
	} else if number > 0 {
		_, _ = f.main.ReadAt(page, int64(number-1)*PageSize)
	}
	return page
}

// UserVersion returns what PRAGMA user_version would.
func (f *File) UserVersion() int {
	return int(int32(binary.BigEndian.Uint32(f.page(1)[offsetUserVersion:])))
}

// Roots returns the root page of each table and index that the schema still names.
func (f *File) Roots() map[string]uint32 {
	roots := map[string]uint32{}
	f.Walk(1, func(row Row) bool {
		var kind, name, table string
		var root int64
		valid := len(row.Values) == 5 && Row{Values: row.Values[:4]}.Scan(&kind, &name, &table, &root)
		if valid {
			roots[name] = uint32(root)
		}
		return valid
	})
	return roots
}

// Walk visits the rows of the table or index at root. It reports whether
// the tree is whole: every page could be read, and visit accepted every row.
func (f *File) Walk(root uint32, visit func(Row) (accepted bool)) (whole bool) {
	whole = true
	seen := map[uint32]bool{}
	for queue := []uint32{root}; len(queue) > 0; queue = queue[1:] {
		if seen[queue[0]] {
			whole = false
			continue
		}
		seen[queue[0]] = true
		node := f.node(queue[0])
		whole = whole && node.whole
		queue = append(queue, node.children...)
		for _, row := range node.rows {
			whole = visit(row) && whole
		}
	}
	return whole
}

// Scan visits the rows of every page that is not known to be free, whatever tree it is or was part of.
func (f *File) Scan(visit func(Row) (accepted bool)) {
	free := f.freePages()
	for number := uint32(1); number <= f.lastPage; number++ {
		if free[number] {
			continue
		}
		for _, row := range f.node(number).rows {
			visit(row)
		}
	}
}

// freePages follows a chain of pages, each of which has the next one's number, a count, and that many free pages.
func (f *File) freePages() map[uint32]bool {
	free := map[uint32]bool{}
	for trunk := binary.BigEndian.Uint32(f.page(1)[offsetFreeList:]); trunk != 0 && !free[trunk]; {
		page := cursor{data: f.page(trunk)}
		next, count := page.uint32(), page.uint32()
		if count > PageSize/4-2 {
			break
		}
		for range count {
			free[page.uint32()] = true
		}
		free[trunk], trunk = true, next
	}
	return free
}
