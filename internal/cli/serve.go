package cli

import (
	"github.com/spf13/cobra"

	"github.com/planstep/planstep/server"
)

func newServeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Serve MCP on stdio, or with --http on Streamable HTTP",
		Args:  takes(0, 0),
		RunE:  serve,
	}
}

func serve(cmd *cobra.Command, _ []string) error {
	file, flags := settingFlags(cmd)
	s, err := server.New(server.Options{Config: file, Settings: flags})
	if err != nil {
		return err
	}
	defer s.Close()
	return s.Serve(cmd.Context())
}
