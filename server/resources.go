package server

import (
	"context"
	"encoding/base64"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/mark3labs/mcp-go/mcp"
	mcpserver "github.com/mark3labs/mcp-go/server"

	"github.com/planstep/planstep/internal/engine"
	"github.com/planstep/planstep/internal/planfile/export"
	"github.com/planstep/planstep/internal/sys/text"
	"github.com/planstep/planstep/plan"
)

const (
	planURI  = "planstep://plans/"
	markdown = "text/markdown"

	maxResourceBytes = 256 << 10
	plansPerPage     = 50
	cursorPrefix     = "plans:"
)

func (s *Server) registerResources(hooks *mcpserver.Hooks) {
	template := mcp.NewResourceTemplate(planURI+"{id}", "plan",
		mcp.WithTemplateDescription("A plan with its steps and results"), mcp.WithTemplateMIMEType(markdown))
	s.mcp.AddResourceTemplate(template, s.readPlan)
	// The library lists only fixed resources, and plans come and go in other processes.
	hooks.AddBeforeListResources(func(_ context.Context, _ any, request *mcp.ListResourcesRequest) {
		if _, ok := skippedBy(request.Params.Cursor); !ok {
			request.Params.Cursor = cursorAfter(-1) // so that listPlans refuses it, in plainer words than the library's
		}
	})
	hooks.AddAfterListResources(s.listPlans)
}

func (s *Server) listPlans(ctx context.Context, _ any, request *mcp.ListResourcesRequest, page *mcp.ListResourcesResult) {
	skip, ok := skippedBy(request.Params.Cursor)
	if !ok {
		fail(&page.Result, mcp.INVALID_PARAMS, "The cursor is not one that resources/list gave. Start again without it.")
		return
	}
	headers, err := s.listInProject(ctx, skip)
	if err != nil {
		s.log.Warn("plans cannot be listed", "error", err)
		fail(&page.Result, mcp.INTERNAL_ERROR, err.Error())
		return
	}
	if skip > 0 {
		page.Resources = []mcp.Resource{} // the fixed ones are on the first page
	}
	if len(headers) > plansPerPage {
		headers, page.NextCursor = headers[:plansPerPage], cursorAfter(skip+plansPerPage)
	}
	for _, h := range headers {
		listed := mcp.NewResource(planURI+h.ID, text.Line(h.Headline), mcp.WithMIMEType(markdown))
		page.Resources = append(page.Resources, listed)
	}
}

// listInProject reads a page of plans, and one more if there is one.
func (s *Server) listInProject(ctx context.Context, skip int) ([]plan.Header, error) {
	s.project.Lock()
	if s.project.pending {
		defer s.project.Unlock()
	} else {
		s.project.Unlock() // the place is settled, and every call of a tool would wait behind this read
	}
	return s.engineFor(ctx).List(ctx, engine.Query{Skip: skip, Limit: plansPerPage + 1})
}

// cursorAfter is in base64, since the library refuses any other cursor.
func cursorAfter(plans int) mcp.Cursor {
	return mcp.Cursor(base64.StdEncoding.EncodeToString([]byte(cursorPrefix + strconv.Itoa(plans))))
}

func skippedBy(cursor mcp.Cursor) (plans int, ok bool) {
	decoded, _ := base64.StdEncoding.DecodeString(string(cursor)) // a bad one fails the comparison below
	plans, _ = strconv.Atoi(strings.TrimPrefix(string(decoded), cursorPrefix))
	return plans, cursor == "" || plans > 0 && cursor == cursorAfter(plans)
}

func (s *Server) readPlan(ctx context.Context, request mcp.ReadResourceRequest) ([]mcp.ResourceContents, error) {
	uri := request.Params.URI
	contents := mcp.TextResourceContents{URI: uri, MIMEType: markdown}
	err := s.engineFor(ctx).View(ctx, strings.TrimPrefix(uri, planURI), func(p *plan.Plan, _ time.Time) error {
		contents.Text = export.MarkdownWithin(p, maxResourceBytes)
		return nil
	})
	if plan.Problems(err).Has(plan.UnknownPlan) {
		return nil, unknownResource(ctx, uri, err)
	} else if err != nil {
		return nil, err
	}
	return []mcp.ResourceContents{contents}, nil
}

// unknownResource has the code that the client's revision of the protocol gives it.
func unknownResource(ctx context.Context, uri string, cause error) error {
	const longestEchoed = 1000
	unknown := protocolError{
		Code: mcp.RESOURCE_NOT_FOUND, Message: fmt.Sprintf("%v: %v", mcpserver.ErrResourceNotFound, cause),
		Data: map[string]string{"uri": text.Clip(uri, longestEchoed)},
	}
	if isModern(ctx) {
		unknown.Code = mcp.INVALID_PARAMS
	}
	return mcpserver.NewHandlerError(unknown)
}
