package store

import (
	"database/sql"
	"time"
)

// A Proof is what is remembered of an agent binary that is recent enough and has not been seen to break the gate.
type Proof struct {
	// Doubt is why the proof could not tell. It is empty if the gate held.
	Doubt string
	Time  time.Time
}

// Proof returns what is remembered of the binary with that fingerprint.
func (s *Store) Proof(binary string) (proof Proof, found bool, err error) {
	scan := func(rows *sql.Rows) (p Proof, err error) {
		var micros int64
		err = rows.Scan(&p.Doubt, &micros)
		p.Time = time.UnixMicro(micros)
		return p, err
	}
	proofs, err := collect(s, scan, "SELECT doubt, time FROM proofs WHERE binary = ?", binary)
	if len(proofs) == 0 {
		return Proof{}, false, err
	}
	return proofs[0], true, err
}

// SetProof remembers a proof.
func (s *Store) SetProof(binary string, proof Proof) error {
	return s.exec("REPLACE INTO proofs (binary, doubt, time) VALUES (?, ?, ?)", binary, proof.Doubt, proof.Time.UnixMicro())
}

// ForgetProof makes the binary's next launch prove the gate again.
func (s *Store) ForgetProof(binary string) error {
	return s.exec("DELETE FROM proofs WHERE binary = ?", binary)
}
