"""The Chat Completions format."""

from matchbox.core.files import Json
from matchbox.models.apis.exchange import Exchange, mapping, mappings, text_of


class ChatExchange(Exchange):
    path = "/chat/completions"

    @staticmethod
    def message(prompt: str, image_url: str | None) -> Json:
        parts = [
            {"type": "image_url", "image_url": {"url": image_url}},
            {"type": "text", "text": prompt},
        ]
        return {"messages": [{"role": "user", "content": parts if image_url else prompt}]}

    def take_body(self, body: Json) -> None:
        self._take(body, "message")
        if not body.get("choices"):
            self.error = self.error or (body if "message" in body else "the reply had no choices")

    def take_event(self, event: Json) -> None:
        self._take(event, "delta")

    def _take(self, body: Json, field: str) -> None:
        self.take_totals(body)
        for choice in mappings(body.get("choices"))[:1]:
            if choice.get("index"):
                continue  # a further choice's chunk, from `n` above 1
            self.error = self.error or choice.get("error")
            self.finish_reason = text_of(choice.get("finish_reason")) or self.finish_reason
            message = mapping(choice.get(field))
            if content := message.get("content"):
                self._take_content(content)
            if reasoning := message.get("reasoning_content") or message.get("reasoning"):
                self.reasoning.append(text_of(reasoning))
            if refusal := message.get("refusal"):
                self.refusal.append(text_of(refusal))

    def _take_content(self, content: object) -> None:
        for part in content if isinstance(content, list) else [content]:
            if not isinstance(part, dict):
                self.text.append(text_of(part))
            elif part.get("type") in ("thinking", "reasoning"):
                self.reasoning.append(text_of(part.get(part["type"]) or part.get("text")))
            else:
                self.text.append(text_of(part.get("text")))
                self.refusal.append(text_of(part.get("refusal")))
