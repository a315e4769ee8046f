package leader

import "syscall"

const getTermios, setTermios = syscall.TIOCGETA, syscall.TIOCSETA

// dieWithParent has nothing to set here. The program is hung up on when its leader dies.
func dieWithParent(*syscall.SysProcAttr) {}
