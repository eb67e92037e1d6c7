"""Drive report.html as a reader does."""

from made_up import results_of
from matchbox.report.html.page import write_page


def page_of(folder, *rows):
    """Just the page, for rows with no pictures."""
    write_page(results_of(*rows), folder / "report.html")
    return folder


# In the page: wait until it has been drawn.
DRAWN = """async () => {
  while (document.body.ariaBusy === "true") await new Promise((next) => setTimeout(next));
}"""


class Tab:
    """A playwright page. Each action returns once the page has been drawn."""

    def __init__(self, page):
        self.page, self.incidents, self._own = page, [], ("data:",)
        self._listeners = dict.fromkeys(("console", "pageerror", "dialog"), self._note)
        self._listeners["request"] = self._note_request
        for kind, listener in self._listeners.items():
            page.on(kind, listener)

    def stop_listening(self):
        for kind, listener in self._listeners.items():
            self.page.remove_listener(kind, listener)

    def _note(self, event):
        self.incidents.append(str(event))

    def _note_request(self, request):
        if not request.url.startswith(self._own):
            self.incidents.append(request.url)

    def open(self, results, address="", width=1400):
        self._own += ((results / "report").as_uri(),)
        self.page.set_viewport_size({"width": width, "height": 900})
        self.page.goto("about:blank")  # or a new address would be a step within the open page
        self.page.goto((results / "report.html").as_uri() + address)
        return self.drawn()

    def go(self, address):
        """To another address of the open page."""
        step = "to => new Promise(done => { onhashchange = () => done(); location.hash = to; })"
        self.page.evaluate(step, address)
        return self.drawn()

    def drawn(self):
        self.page.wait_for_selector("body[aria-busy=false]", state="attached")
        return self

    def click(self, selector, position=0):
        self.page.locator(selector).nth(position).click()
        return self.drawn()

    def press(self, key):
        self.page.keyboard.press(key)
        return self.drawn()

    def choose(self, name, label):
        self.page.select_option(f'[name="{name}"]', label=label)
        return self.drawn()

    def search(self, words):
        self.page.fill("[name=q]", words)
        return self.drawn()

    def back(self):
        self.page.evaluate("new Promise(done => { onpopstate = () => done(); history.back(); })")
        return self.drawn()

    def reload(self):
        self.page.reload()
        return self.drawn()

    @property
    def focused(self):
        return self.page.evaluate("document.activeElement.innerText")

    def text(self, selector):
        return self.page.locator(selector).first.inner_text()

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def count(self, selector):
        return self.page.locator(selector).count()

    @property
    def is_reading(self):
        return self.page.is_visible("#reader")
