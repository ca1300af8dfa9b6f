package server

import (
	"context"
	"fmt"
	"strings"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

const (
	planURI  = "planstep://plans/"
	markdown = "text/markdown"
)

func (s *Server) registerResources(hooks *mcpserver.Hooks) {
	template := mcp.NewResourceTemplate(planURI+"{id}", "plan",
		mcp.WithTemplateDescription("A plan with its steps and results"), mcp.WithTemplateMIMEType(markdown))
	s.mcp.AddResourceTemplate(template, s.readPlan)
	// The library lists only fixed resources, and plans come and go in other processes.
	hooks.AddAfterListResources(func(ctx context.Context, _ any, _ *mcp.ListResourcesRequest, result *mcp.ListResourcesResult) {
		s.project.Lock()
		defer s.project.Unlock()
		headers, err := s.app.Engine.List(ctx, engine.Query{Limit: 50})
		if err != nil {
			s.log.Warn("plans cannot be listed", "error", err)
		}
		for _, h := range headers {
			result.Resources = append(result.Resources, mcp.NewResource(planURI+h.ID, text.Line(h.Headline), mcp.WithMIMEType(markdown)))
		}
	})
}

func (s *Server) readPlan(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	doc, err := s.app.Engine.Document(ctx, strings.TrimPrefix(request.Params.URI, planURI))
	if plan.Problems(err).Has(plan.UnknownPlan) {
		return nil, fmt.Errorf("%w: %w", mcpserver.ErrResourceNotFound, err)
	} else if err != nil {
		return nil, err
	}
	return []mcp.ResourceContents{mcp.TextResourceContents{URI: request.Params.URI, MIMEType: markdown, Text: planfile.Markdown(doc)}}, nil
}
