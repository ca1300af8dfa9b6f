// Command bench measures planstep beside its peers, and prints a Markdown table.
// Start it with run.sh, which builds and installs what it measures.
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"
)

func main() {
	withPeers := flag.Bool("peers", true, "measure the npm peers too")
	// Not /tmp, which is often in memory, where a sync costs nothing.
	dir := flag.String("dir", "/var/tmp", "a `folder` on the disk to measure")
	page := flag.String("record", "", "also put the table in this Markdown `file`, in the place of the last")
	scale := flag.Bool("scale", false, "measure instead each operation at two sizes, beside a second process")
	inRepository := flag.Bool("repo", false, "measure instead a report in git repositories, beside git status")
	only := flag.String("only", "", "with -scale, the operations whose names have this `text`")
	flag.Parse()
	log.SetFlags(0)
	var report strings.Builder
	var err error
	out, marker := io.MultiWriter(os.Stdout, &report), "bench"
	switch {
	case *only != "" && *page != "":
		log.Fatal("-record replaces the whole table, so it cannot go with -only")
	case *inRepository:
		marker, err = "repo", runRepository(out, *dir)
	case *scale:
		marker, err = "scale", runScale(out, *dir, *only)
	default:
		err = run(out, *dir, *withPeers)
	}
	if err == nil {
		_, err = fmt.Fprintf(out, "Measured on %s: %s/%s, %d cores%s, %s.\n", time.Now().Format(time.DateOnly),
			runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), processor(), runtime.Version())
	}
	if err == nil && *page != "" {
		err = record(*page, marker, report.String())
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(out io.Writer, dir string, withPeers bool) error {
	tools, err := filepath.Abs(".tools")
	if err != nil {
		return err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp(dir, "")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	binary := filepath.Join(tools, "bench", "planstep")
	entries := []entry{
		{planstep(binary), ownScenes},
		{floor(filepath.Join(tools, "bench", "floor")), []scene{short}},
	}
	if withPeers {
		for _, peer := range peers(filepath.Join(tools, "peers", "node_modules")) {
			entries = append(entries, entry{peer, peerScenes})
		}
	}
	all, err := measure(scratch, entries)
	if err != nil {
		return err
	}
	results := &table{ours: all[0], floor: all[1], peers: all[2:]}
	if results.watching, err = measureWatching(scratch, binary); err != nil {
		return err
	}
	_, err = fmt.Fprint(out, results)
	return err
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if match := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); match != nil {
		return " of " + string(match[1])
	}
	return ""
}
