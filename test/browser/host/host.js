// A host of MCP Apps for test/browser: the reference AppBridge around one view, in the strictest frame that the
// protocol allows. The test is its MCP client, and gives it the tool call whose view it shows.
import { AppBridge, PostMessageTransport } from '@modelcontextprotocol/ext-apps/app-bridge';

const policy = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:";

async function show() {
  const { html, input, result } = await (await fetch('shown')).json();
  const frame = document.createElement('iframe');
  frame.sandbox = 'allow-scripts';
  frame.style = 'display: block; width: 100%; border: 0';
  document.body.style.margin = 0;
  document.body.append(frame);

  const bridge = new AppBridge(null, { name: 'test', version: '1' },
    { serverTools: {}, openLinks: {}, message: { text: {} } }, { hostContext: { theme: 'light' } });
  Object.assign(window, { bridge, calls: [], said: [], opened: [] });
  bridge.oncalltool = async call => {
    window.calls.push(call.arguments);
    return (await fetch('call', { method: 'POST', body: JSON.stringify(call) })).json();
  };
  bridge.onsizechange = ({ height }) => frame.style.height = `${height}px`;
  bridge.onmessage = async ({ content }) => window.said.push(content[0].text) && {};
  bridge.onopenlink = async ({ url }) => window.opened.push(url) && {};
  bridge.oninitialized = async () => {
    await bridge.sendToolInput({ arguments: input });
    // Claude Desktop is reported to pass on no more than this.
    await bridge.sendToolResult({ content: result.content, isError: result.isError });
    window.initialized = true;
  };
  await bridge.connect(new PostMessageTransport(frame.contentWindow, frame.contentWindow));
  frame.srcdoc = html.replace('<head>', `<head><meta http-equiv="Content-Security-Policy" content="${policy}">`);
}

show();
