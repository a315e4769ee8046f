//go:build unix

package place

// programSuffixes are what a shell may add to a program's name.
var programSuffixes = [...]string{""}

func variableName(name string) string { return name }

// Resolve follows "..", "." and symbolic links as the kernel would, also where
// the end of the path does not exist. A loop of links resolves to an unknown path.
func (v *View) Resolve(p string) string { return v.follow(p) }

func (*Map) native(p string) string { return p }

func (*Map) onOtherMachine(string) bool { return false }
