"""A scripted stand-in for the model APIs of Anthropic, OpenAI and Google, on loopback."""

import json
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

PAGE = "<html><title>Limits</title><body><h1>Limits</h1><p>The service allows three attempts.</p></body></html>"


@dataclass
class Use:
    """A turn that calls a tool. Any other turn is the text of a last message, or a function that gives a turn."""

    tool: str
    arguments: dict | str


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = []
        self.requests = []
        """What each turn of the chat was asked, as JSON. A client's side requests, as for a title, are left out."""
        self.input_tokens = 10
        self.count = 0
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def next_turn(self, request, is_chat):
        self.count += 1
        if not is_chat:
            return "A side reply."
        self.requests.append(json.dumps(request, ensure_ascii=False))
        turn = self.script.pop(0) if self.script else "The script has ended."
        return turn() if callable(turn) else turn


class _Handler(BaseHTTPRequestHandler):
    def log_message(self, *parts):
        pass

    def do_GET(self):
        if self.path == "/page":
            self._send(PAGE, "text/html")
        else:
            self._send("{}", status=404)

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers.get("content-length", 0))) or "{}")
        if "count_tokens" in self.path or "countTokens" in self.path:
            self._send('{"input_tokens": 10, "totalTokens": 10}')
            return
        is_chat = bool(request.get("tools"))
        if "/responses" in self.path:  # Codex lists no tools here, but asks for a title in a format of its own.
            is_chat = "format" not in request.get("text", {})
        turn = self.server.next_turn(request, is_chat)
        if "/messages" in self.path:
            self._anthropic(request, turn)
        elif "/responses" in self.path:
            self._openai(turn)
        elif "/chat/completions" in self.path:
            self._chat_completion(request, turn)
        else:
            self._google(turn)

    def _anthropic(self, request, turn):
        usage = {"input_tokens": self.server.input_tokens, "output_tokens": 1}
        message = {"id": f"msg_{self.server.count}", "type": "message", "role": "assistant", "content": []}
        message |= {"model": request["model"], "usage": usage}
        if isinstance(turn, Use):
            block = {"type": "tool_use", "id": f"toolu_{self.server.count:04}", "name": turn.tool, "input": {}}
            delta, stop = {"type": "input_json_delta", "partial_json": json.dumps(turn.arguments)}, "tool_use"
        else:
            block, delta, stop = {"type": "text", "text": ""}, {"type": "text_delta", "text": turn}, "end_turn"
        if not request.get("stream"):
            self._send(json.dumps(message | {"content": [block | {"text": str(turn)}], "stop_reason": stop}))
            return
        self._stream(
            {"type": "message_start", "message": message},
            {"type": "content_block_start", "index": 0, "content_block": block},
            {"type": "content_block_delta", "index": 0, "delta": delta},
            {"type": "content_block_stop", "index": 0},
            {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 5}},
            {"type": "message_stop"},
        )

    def _openai(self, turn):
        number, tokens = self.server.count, self.server.input_tokens
        if isinstance(turn, Use):  # Codex's models call tools from JavaScript.
            code = f"text(await tools.{turn.tool}({json.dumps(turn.arguments)}))"
            item = {"type": "custom_tool_call", "call_id": f"call_{number}", "name": "exec", "input": code}
        else:
            content = [{"type": "output_text", "text": turn}]
            item = {"type": "message", "role": "assistant", "id": f"m{number}", "content": content}
        usage = {"input_tokens": tokens, "output_tokens": 5, "total_tokens": tokens + 5}
        self._stream(
            {"type": "response.created", "response": {"id": f"r{number}"}},
            {"type": "response.output_item.done", "item": item},
            {"type": "response.completed", "response": {"id": f"r{number}", "usage": usage}},
        )

    def _chat_completion(self, request, turn):
        message, reason = {"role": "assistant", "content": turn}, "stop"
        if isinstance(turn, Use):
            function = {"name": turn.tool, "arguments": json.dumps(turn.arguments)}
            call = {"index": 0, "id": f"call_{self.server.count}", "type": "function", "function": function}
            message, reason = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
        usage = {"prompt_tokens": self.server.input_tokens, "completion_tokens": 5}
        reply = {"id": f"chat_{self.server.count}", "model": request["model"], "usage": usage}
        choice = {"index": 0, "finish_reason": reason}
        if request.get("stream"):
            self._stream(reply | {"choices": [choice | {"delta": message}]})
        else:
            self._send(json.dumps(reply | {"choices": [choice | {"message": message}]}))

    def _google(self, turn):
        is_use = isinstance(turn, Use)
        part = {"functionCall": {"name": turn.tool, "args": turn.arguments}} if is_use else {"text": turn}
        reply = {
            "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}],
            "usageMetadata": {"promptTokenCount": 10, "totalTokenCount": 15},
        }
        if "stream" in self.path:
            self._stream(reply)
        else:
            self._send(json.dumps(reply))

    def _stream(self, *events):
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        lines = [f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events, strict=True)]
        self._send("".join(lines), "text/event-stream")

    def _send(self, text, media_type="application/json", status=200):
        data = text.encode()
        self.send_response(status)
        self.send_header("content-type", media_type)
        self.send_header("content-length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
