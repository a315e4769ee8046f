package sqlitefile

import (
	"bytes"
	"encoding/binary"
	"io"
	"maps"
	"math/bits"
)

const (
	logHeaderSize   = 32
	frameHeaderSize = 24
	frameSize       = frameHeaderSize + PageSize
)

// readLog returns the offset of each page's last committed copy in a write-ahead log. As for SQLite, a damaged frame ends it.
func readLog(file io.ReaderAt) map[uint32]int64 {
	committed, uncommitted := map[uint32]int64{}, map[uint32]int64{}
	header, frame := make([]byte, logHeaderSize), make([]byte, frameSize)
	_, _ = file.ReadAt(header, 0) // without one, there is no frame either
	const bigEndianMagic = 0x377f0683
	bigEndian := binary.BigEndian.Uint32(header) == bigEndianMagic
	// Frames with another salt are left over from before the log last started anew.
	salt, sum := header[16:24], storedChecksum(header[24:])
	for offset := int64(logHeaderSize); ; offset += frameSize {
		_, err := file.ReadAt(frame, offset)
		sum = sum.add(frame[:8], bigEndian).add(frame[frameHeaderSize:], bigEndian)
		if err != nil || !bytes.Equal(frame[8:16], salt) || sum != storedChecksum(frame[16:]) {
			return committed
		}
		uncommitted[binary.BigEndian.Uint32(frame)] = offset + frameHeaderSize
		if commits := binary.BigEndian.Uint32(frame[4:]) != 0; commits {
			maps.Copy(committed, uncommitted)
			clear(uncommitted)
		}
	}
}

// A checksum runs through the whole log: each frame's begins with the one before.
type checksum struct{ a, b uint32 }

func storedChecksum(data []byte) checksum {
	return checksum{binary.BigEndian.Uint32(data), binary.BigEndian.Uint32(data[4:])}
}

func (c checksum) add(data []byte, bigEndian bool) checksum {
	for ; len(data) >= 8; data = data[8:] {
		x, y := binary.LittleEndian.Uint32(data), binary.LittleEndian.Uint32(data[4:])
		if bigEndian {
			x, y = bits.ReverseBytes32(x), bits.ReverseBytes32(y)
		}
		c.a += x + c.b
		c.b += y + c.a
	}
	return c
}
