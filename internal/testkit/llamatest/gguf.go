package llamatest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
)

// The model has one layer that adds nothing, so every position has the same scores.
const (
	width     = 32
	alignment = 32
	// The vocabulary is these, and then each byte.
	unknownToken, startToken, endToken, callToken, firstByte = 0, 1, 2, 3, 4
	vocabulary                                               = firstByte + 256
)

// callMark opens a tool call in the template. No JSON string can hold it, so the model never loops on it.
const callMark = `[\call]`

// preference makes greedy decoding close whatever a grammar has opened, and then stop.
func preference(token int) float32 {
	switch character := token - firstByte; {
	case token == endToken:
		return 10
	case token == callToken:
		return 9
	case character == '"':
		return 8
	case character == '}', character == ']':
		return 7
	case character == '{':
		return 6
	case character > ' ' && character <= '~':
		return 1
	}
	return 0
}

type tensor struct {
	name  string
	shape []uint64
	data  []float32
}

func tensors() []tensor {
	filled := func(name string, value float32, rows int) tensor {
		return tensor{name, []uint64{width, uint64(rows)}, slices.Repeat([]float32{value}, width*rows)}
	}
	output := filled("output", 0, vocabulary)
	for token := range vocabulary {
		output.data[token*width] = preference(token)
	}
	all := []tensor{output, filled("token_embd", 1, vocabulary)}
	for _, name := range []string{"output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"} {
		all = append(all, filled(name, 1, 1))
	}
	for _, name := range []string{"attn_q", "attn_k", "attn_v", "attn_output", "ffn_gate", "ffn_up", "ffn_down"} {
		all = append(all, filled("blk.0."+name, 0, width))
	}
	return all
}

type setting struct {
	key   string
	value any
}

func settings() []setting {
	const unknownKind, controlKind, wordKind, byteKind int32 = 2, 3, 4, 6
	tokens := []string{unknownToken: "<unk>", startToken: "<s>", endToken: "</s>", callToken: callMark}
	kinds := []int32{unknownToken: unknownKind, startToken: controlKind, endToken: controlKind, callToken: wordKind}
	for b := range 256 {
		tokens, kinds = append(tokens, fmt.Sprintf("<0x%02X>", b)), append(kinds, byteKind)
	}
	return []setting{
		{"general.architecture", "llama"},
		{"llama.block_count", uint32(1)},
		{"llama.context_length", uint32(contextLength)},
		{"llama.embedding_length", uint32(width)},
		{"llama.feed_forward_length", uint32(width)},
		{"llama.attention.head_count", uint32(1)},
		{"llama.attention.layer_norm_rms_epsilon", float32(1e-6)},
		{"tokenizer.ggml.model", "llama"},
		{"tokenizer.ggml.add_space_prefix", false},
		{"tokenizer.ggml.tokens", tokens},
		{"tokenizer.ggml.token_type", kinds},
	}
}

// ggufFile is written in version 3 of the format.
type ggufFile struct{ bytes.Buffer }

// put writes values of a fixed size, and strings after their length.
func (f *ggufFile) put(values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			f.put(uint64(len(text)), []byte(text))
		} else if err := binary.Write(f, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func (f *ggufFile) putSetting(s setting) {
	const asUint32, asInt32, asFloat32, asBool, asString, asArray uint32 = 4, 5, 6, 7, 8, 9
	switch value := s.value.(type) {
	case uint32:
		f.put(s.key, asUint32, value)
	case float32:
		f.put(s.key, asFloat32, value)
	case bool:
		f.put(s.key, asBool, value)
	case string:
		f.put(s.key, asString, value)
	case []int32:
		f.put(s.key, asArray, asInt32, uint64(len(value)), value)
	case []string:
		f.put(s.key, asArray, asString, uint64(len(value)))
		for _, item := range value {
			f.put(item)
		}
	}
}

// tinyModel returns a GGUF file of about 100 KB, whose model knows nothing.
func tinyModel() []byte {
	const version, float32Tensor uint32 = 3, 0
	var f ggufFile
	f.put([]byte("GGUF"), version, uint64(len(tensors())), uint64(len(settings())))
	for _, s := range settings() {
		f.putSetting(s)
	}
	var data ggufFile // each row fills whole units of the alignment
	for _, t := range tensors() {
		f.put(t.name+".weight", uint32(len(t.shape)), t.shape, float32Tensor, uint64(data.Len()))
		data.put(t.data)
	}
	f.put(make([]byte, (alignment-f.Len()%alignment)%alignment), data.Bytes())
	return f.Bytes()
}
