package advice

import (
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestEveryRemedyHasACaseForAModel(t *testing.T) {
	t.Parallel()
	remedies, err := parser.ParseFile(token.NewFileSet(), "../../../plan/remedy/remedy.go", nil, 0)
	require.NoError(t, err)
	wording, err := os.ReadFile("model_remedy.go")
	require.NoError(t, err)
	found := 0
	for node := range ast.Preorder(remedies) {
		if declared, ok := node.(*ast.TypeSpec); ok {
			if _, isRemedy := declared.Type.(*ast.StructType); isRemedy {
				found++
				assert.Contains(t, string(wording), "case remedy."+declared.Name.Name+":")
			}
		}
	}
	assert.NotZero(t, found)
}
