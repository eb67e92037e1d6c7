"""The Responses format."""

from matchbox.core.files import Json
from matchbox.models.apis.exchange import Exchange, mapping, mappings, text_of


class ResponsesExchange(Exchange):
    path = "/responses"

    @staticmethod
    def message(prompt: str, image_url: str | None) -> Json:
        image = [{"type": "input_image", "image_url": image_url}] if image_url else []
        content = [*image, {"type": "input_text", "text": prompt}]
        return {"input": [{"role": "user", "content": content}]}

    def take_body(self, body: Json) -> None:
        self.take_totals(body)
        cut_short = text_of(mapping(body.get("incomplete_details")).get("reason"))
        self.finish_reason = cut_short or text_of(body.get("status")) or None
        # A stream's last event repeats its deltas, unless a proxy left the output out.
        if output := mappings(body.get("output")):
            self.text, self.reasoning, self.refusal = [], [], []
        for item in output:
            if item.get("type") == "reasoning":
                self.reasoning.append(text_of(item.get("content")) or text_of(item.get("summary")))
            elif item.get("type") == "message":
                self.text.append(text_of(item.get("content")))
                self.refusal += (text_of(p.get("refusal")) for p in mappings(item.get("content")))

    def take_event(self, event: Json) -> None:
        kind = text_of(event.get("type"))
        if kind == "response.output_text.delta":
            self.text.append(text_of(event.get("delta")))
        elif kind in ("response.completed", "response.incomplete", "response.failed"):
            status = kind.removeprefix("response.")
            self.take_body({"status": status, **mapping(event.get("response"))})
        elif kind == "error" or event.get("error"):
            self.error = event
