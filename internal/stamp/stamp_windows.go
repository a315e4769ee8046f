package stamp

import "io/fs"

// Listing a directory gives no such time here.
func changed(fs.FileInfo) int64 { return 0 }
