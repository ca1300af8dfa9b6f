package config

// ModelSettings are the settings of the model roles.
type ModelSettings struct {
	// Model is the default role's model, over the one in the file.
	Model        string
	PromptDir    string
	MCPConfig    string
	MaxToolCalls int
	ModelTables
}

// ModelTables are the parts of the file that only the model roles read.
type ModelTables struct {
	Models             map[string]Model             `toml:"models"`
	PromptOverrides    map[string]map[string]string `toml:"prompt_overrides"`
	CustomInstructions string                       `toml:"custom_instructions"`
}

// Model is one [models.ROLE] table.
type Model struct {
	Model           string   `toml:"model"`
	BaseURL         string   `toml:"base_url"`
	APIKeyEnv       string   `toml:"api_key_env"`
	APIKeyFile      string   `toml:"api_key_file"`
	Temperature     *float64 `toml:"temperature"`
	MaxTokens       int      `toml:"max_tokens"`
	ReasoningEffort string   `toml:"reasoning_effort"`
	Timeout         string   `toml:"timeout"`

	// keyless keeps the default key from a role on another host.
	keyless bool
}

var modelSettings = []Setting{
	{
		Key: "model", Usage: "the `name` of the model for every role that has none of its own",
		set: func(s *Settings, v string) error { s.Model = v; return nil },
	},
	{
		Key: "prompt_dir", Usage: "a `folder` of prompts that replace the built-in ones", isPath: true,
		set: func(s *Settings, v string) error { s.PromptDir = v; return nil },
	},
	{
		Key: "mcp_config", Usage: "a `file` of mcpServers whose tools executors may use", isPath: true,
		set: func(s *Settings, v string) error { s.MCPConfig = v; return nil },
	},
	{
		Key: "max_tool_calls", Default: "25", Usage: "the `number` of tool calls that a model may make in one attempt at a step",
		set: func(s *Settings, v string) error { return whole(&s.MaxToolCalls, v, 1, 10_000) },
	},
}
