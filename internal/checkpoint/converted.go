package checkpoint

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"tyba/internal/git"
	"tyba/internal/safefile"
)

// findConverted finds the tracked files that git holds in another form than the work tree does, since their blobs cannot be borrowed.
func (r *repository) findConverted(ctx context.Context) error {
	if r.converted != nil || r.GitDir == "" {
		return nil
	}
	config, err := r.git.Config(ctx, r.Root)
	if err != nil {
		return err
	}
	converted := map[string]bool{}
	hasAttributes, mayFilter := r.attributes(config)
	if mayFilter {
		filtered, err := r.git.Records(ctx, r.Root, "\x00", "ls-files", "-z", "--", ":(exclude,attr:!filter !ident !working-tree-encoding)")
		if err != nil {
			return err
		}
		for _, name := range filtered {
			converted[join(r.Root, name)] = true
		}
	}
	if hasAttributes || !slices.Contains([]string{"", "false"}, config.Get("core.autocrlf")) {
		isNew := func(dir string, file *trackedFile) bool { return !r.earlier.hasUnconverted(dir, file) }
		if err := r.compareSizes(ctx, converted, func(string) bool { return true }, isNew); err != nil {
			return err
		}
	}
	r.converted, r.earlier = converted, nil
	return nil
}

// attributes says whether any attributes are set, and whether a filter or its like may be among them. Git is slow to tell.
func (r *repository) attributes(config git.Config) (exist, mayFilter bool) {
	if config.Get("core.attributesfile") != "" {
		return true, true
	}
	user := cmp.Or(r.git.Getenv("XDG_CONFIG_HOME"), r.git.Getenv("HOME")+"/.config")
	files := []string{r.Root + "/.gitattributes", r.CommonDir + "/info/attributes", user + "/git/attributes"}
	for dir := range r.tracked {
		if r.find(dir, ".gitattributes") != nil {
			files = append(files, dir+"/.gitattributes")
		}
	}
	for _, file := range files {
		text, err := safefile.Read(file, 1<<20)
		if !errors.Is(err, fs.ErrNotExist) {
			exist, mayFilter = true, mayFilter || err != nil || mentionsFilter(text)
		}
	}
	return exist, mayFilter
}

func mentionsFilter(attributes []byte) bool {
	return bytes.Contains(attributes, []byte("filter")) || bytes.Contains(attributes, []byte("ident")) || bytes.Contains(attributes, []byte("encoding"))
}

// compareSizes adds those of the picked files whose line ends git has changed, which always shows in the size.
func (r *repository) compareSizes(ctx context.Context, converted map[string]bool, picksDir func(string) bool, picks func(string, *trackedFile) bool) error {
	type unchecked struct {
		dir string
		*trackedFile
	}
	var files []unchecked
	var names bytes.Buffer
	for dir, tracked := range r.tracked {
		if !picksDir(dir) {
			continue
		}
		for i := range tracked {
			if file := &tracked[i]; file.blob != "" && picks(dir, file) {
				files = append(files, unchecked{dir, file})
				names.WriteString(string(file.blob) + "\n")
			}
		}
	}
	if len(files) == 0 {
		return nil
	}
	return r.git.Scan(ctx, r.Root, &names, func(sizes *bufio.Reader) error {
		for _, file := range files {
			size, err := readSize(sizes)
			if err != nil {
				return err
			}
			if size != file.stamp.Size {
				converted[join(file.dir, file.name)] = true
			}
		}
		return nil
	}, "cat-file", "--buffer", "--batch-check=%(objectsize)")
}

// hasUnconverted reports whether this reading, which may be nil, had the same file and found it unconverted.
func (r *repository) hasUnconverted(dir string, file *trackedFile) bool {
	if r == nil {
		return false
	}
	had := r.find(dir, file.name)
	return had != nil && *had == *file && (len(r.converted) == 0 || !r.converted[join(dir, file.name)])
}
