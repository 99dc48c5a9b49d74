package syntax

import "strings"

// Parse checks src and returns its outline, which keeps src. The name decides
// the syntax: *.tf.json and *.tofu.json are JSON configuration, *.tfvars.json
// holds JSON values, and all else is native syntax.
func Parse(path string, src []byte) (*File, *Error) {
	if len(src) > MaxFileSize {
		return nil, &Error{Path: path, Line: 1, Column: 1, Message: fileTooLarge}
	}
	values := strings.HasSuffix(path, ".tfvars.json")
	file := &File{
		Path: path, Src: src,
		JSON: values || strings.HasSuffix(path, ".tf.json") || strings.HasSuffix(path, ".tofu.json") || strings.HasSuffix(path, ".hcl.json"),
	}
	var failure *problem
	if file.JSON {
		failure = outlineJSON(file, values)
	} else {
		failure = (&outliner{file: file}).outline()
	}
	if failure != nil {
		return nil, file.explain(failure)
	}
	return file, nil
}
