package leader

import "syscall"

const getTermios, setTermios = syscall.TCGETS, syscall.TCSETS

func dieWithParent(attributes *syscall.SysProcAttr) { attributes.Pdeathsig = syscall.SIGKILL }
