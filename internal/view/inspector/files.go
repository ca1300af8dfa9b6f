package inspector

import "io/fs"

// Files are the page's sources, under page/, for a carrier other than HTTP.
func Files() fs.FS { return page }
