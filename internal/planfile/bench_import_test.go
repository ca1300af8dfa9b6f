package planfile_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/store/bolt"
)

// BenchmarkImport reads a large file and commits it to a new store. The engine imports planfile, so this
// stands outside the package.
func BenchmarkImport(b *testing.B) {
	for format, file := range planfile.LargeFiles() {
		b.Run(string(format), func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				e := engine.New(bolt.New(filepath.Join(b.TempDir(), "plans.db")),
					engine.Config{Local: engine.Principal{Role: engine.Executor}})
				read, err := planfile.Parse([]byte(file), planfile.Options{})
				require.NoError(b, err)
				_, err = e.Import(b.Context(), read.Plans)
				require.NoError(b, err)
				require.NoError(b, e.Close())
			}
		})
	}
}
