// Command bench measures planstep beside its peers, and prints a Markdown table.
// Start it with run.sh, which builds and installs what it measures.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"time"
)

func main() {
	withPeers := flag.Bool("peers", true, "measure the npm peers too")
	// Not /tmp, which is often in memory, where a sync costs nothing.
	dir := flag.String("dir", "/var/tmp", "a `folder` on the disk to measure")
	page := flag.String("record", "", "also put the table in this Markdown `file`, in the place of the last")
	scale := flag.Bool("scale", false, "measure instead each operation at two sizes, beside a second process")
	only := flag.String("only", "", "with -scale, the operations whose names have this `text`")
	flag.Parse()
	log.SetFlags(0)
	if *scale {
		if err := runScale(os.Stdout, *dir, *only); err != nil {
			log.Fatal(err)
		}
		return
	}
	report, err := run(*dir, *withPeers)
	fmt.Print(report)
	if err == nil && *page != "" {
		err = record(*page, report)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(dir string, withPeers bool) (report string, err error) {
	tools, err := filepath.Abs(".tools")
	if err != nil {
		return "", err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return "", err
	}
	scratch, err := os.MkdirTemp(dir, "")
	if err != nil {
		return "", err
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
		return "", err
	}
	results := &table{ours: all[0], floor: all[1], peers: all[2:]}
	if results.watching, err = measureWatching(scratch, binary); err != nil {
		return "", err
	}
	return fmt.Sprintf("%sMeasured on %s: %s/%s, %d cores%s, %s.\n", results,
		time.Now().Format(time.DateOnly), runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), processor(), runtime.Version()), nil
}

func processor() string {
	info, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if match := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); match != nil {
		return " of " + string(match[1])
	}
	return ""
}
