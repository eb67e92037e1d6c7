from matchbox.benchmarks.parts import AnswerView, Drawing, ItemView, Text


def item_view(task, item):
    hand = f'<path d="M0,0 V-8" stroke="black" transform="rotate({30 * item.fields["hour"]})"/>'
    dial = Drawing(f'<svg viewBox="-9 -9 18 18">{hand}</svg>', "The hour hand")
    return ItemView(Text(f"{item.fields['hour']} o'clock"), [dial], [Text(item.fields["next"])])


def answer_view(task, item, reply, extracted):
    return AnswerView(Text(f"{extracted} strokes"))
