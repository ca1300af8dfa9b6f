// Command floor is the least that a durable report can cost: a one-tool mcp-go
// server that opens a bbolt file, commits the call's arguments and closes it.
package main

import (
	"context"
	"errors"
	"log"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"
	"go.etcd.io/bbolt"
)

func main() {
	s := server.NewMCPServer("floor", "1")
	s.AddTool(mcp.NewTool("report"), func(_ context.Context, request mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		return mcp.NewToolResultText("stored"), commit(request.Params.RawArguments)
	})
	if err := server.ServeStdio(s); err != nil {
		log.Fatal(err)
	}
}

func commit(value []byte) error {
	db, err := bbolt.Open("floor.db", 0o600, nil)
	if err != nil {
		return err
	}
	err = db.Update(func(tx *bbolt.Tx) error {
		bucket, err := tx.CreateBucketIfNotExists([]byte("reports"))
		if err != nil {
			return err
		}
		return bucket.Put([]byte("latest"), value)
	})
	return errors.Join(err, db.Close())
}
