"""Predict, watch, explain."""

from functools import partial

from mlpviz.data.digits import needs_download
from mlpviz.lessons.prose import readable
from mlpviz.session.controls import Control, Controls, Kind, Page, holder, words
from mlpviz.session.course import LONGEST_ANSWER, LONGEST_NAME, Course
from mlpviz.session.desk import Desk
from mlpviz.session.hand_in import answered, hand_in, numbered


def page(desk: Desk) -> Page:
    course = desk.course
    (lessons, problems), (name, number) = course.files, course.place
    introduction = [] if number or not lessons[name].introduction else [lessons[name].introduction]
    main = (
        holder("group", (words("warning", problem) for problem in problems), "lesson_problems"),
        holder("row", _pickers(course)),
        holder("group", (_prose("text", text) for text in (*introduction, course.part.question))),
        *(_question(desk) if course.part.choices else _reply(desk)),
        holder("row", _hand_in_button(course)),
    )
    return Page(main, dialog=_handing_in(course) if course.handing_in else None)


def _prose(kind: Kind, text: str) -> Control:
    return words(kind, readable(text), markdown=True)


def _bold(choice: str) -> str:
    return f"**{choice.replace('**', '')}**"


def _pickers(course: Course) -> Controls:
    lessons, (name, number) = course.files[0], course.place
    titles = numbered(lessons)
    yield Control("select", "lesson", "Lesson", name, titles, bare=True, act=lambda new: course.go_to(new, 0))
    if len(parts := lessons[name].parts) > 1:
        headings = {place: part.title for place, part in enumerate(parts)}
        yield Control("pills", "part", "Part", number, headings, bare=True, act=partial(course.go_to, name))
    yield words("caption", f"Lecture {titles[name].partition('.')[0]}: {lessons[name].lecture}")


def _question(desk: Desk) -> Controls:
    # The race has the whole width until there is something to explain.
    picture, explained = [*_picture(desk)], desk.course.findings
    cue = [holder("group", [words("text", "↓ The explanation is below")], "lesson_cue")] if explained else []
    columns = [holder("group", picture + cue, "lesson_race")]
    if explained:
        columns.append(holder("group", _explanation(desk)))
    yield holder("row", _prediction(desk))
    yield holder("columns", columns, value=(2, 1)[: len(columns)])


def _prediction(desk: Desk) -> Controls:
    course = desk.course
    part, prediction, findings = course.part, course.answer.prediction, course.findings
    if findings and findings.failed:
        failed = "; ".join(findings.failed)
        yield words(
            "warning", f"This run did not go as the lesson expects ({failed}). Trust the numbers over the words."
        )
    elif findings and prediction == part.answer:
        yield _prose("success", f"You were right: {_bold(part.answer)}")
    elif findings:
        said = f" You said: {prediction}." if prediction in part.choices else ""
        yield _prose("info", f"The answer: {_bold(part.answer)}.{said}")
    elif course.answer.ended:
        if not desk.stuck and not needs_download(part.experiment.data):
            yield Control("work", label="Measuring", act=course.measure)
    elif prediction and prediction in part.choices:
        yield _prose("text", f"Your prediction: {_bold(prediction)}.")
        if part.races:
            yield words("caption", f"The explanation comes at epoch {part.experiment.epochs:,}.")
            yield Control("button", "skip", "Skip to the end", icon="skip_next", act=course.skip)
        else:
            yield words("caption", "The explanation comes when every run has finished.")
    else:
        yield words("text", f"**Predict, and the {'race' if part.races else 'sweep'} starts:**", markdown=True)
        for number, choice in enumerate(part.choices):
            predict, label = partial(course.predict, choice), readable(choice)
            yield Control("button", f"lesson_choice_{number}", label, primary=True, markdown=True, act=predict)


def _picture(desk: Desk) -> Controls:
    part, sweeping = desk.course.part, desk.course.sweeping
    if needs_download(data := part.experiment.data) and not desk.equipment.has("downloads"):
        yield words("error", f"This lesson's race needs the data set {data}, which only the mlpviz app has.")
    elif needs_download(data):
        yield words("error", f"This lesson's race needs the data set {data}. Go on in Race to download it.")
        yield _to_race(desk)
    elif sweeping:
        yield words("warning", sweeping.sliced) if isinstance(sweeping.sliced, str) else Control("sweep")
    elif seeds := len(part.setup.seeds):
        kinds = len(part.experiment.lanes)
        yield words("caption", f"It will train {kinds * seeds:,} networks: {kinds:,} kinds, from each seed.")
    else:
        yield Control("stage")


def _explanation(desk: Desk) -> Controls:
    findings, part = desk.course.findings, desk.course.part
    yield holder("group", [_prose("text", findings.explanation if findings else "")], "lesson_explanation")
    if part.setup.seeds:
        yield words("caption", "Measured in this sweep, as medians over its seeds.")
    else:
        stop = part.experiment.epochs
        yield words("caption", f"Measured in this race, at epoch {stop:,} unless another moment is named.")
    yield from _reply(desk)


def _reply(desk: Desk) -> Controls:
    """A place to write, and the ways on."""
    course = desk.course
    part, later = course.part, course.places[course.places.index(course.place) + 1 :]
    if part.ask:
        # Named for its part, so that a text which arrives late cannot land in the next one.
        name, write = f"written_{course.places.index(course.place)}", partial(setattr, course.answer, "written")
        text, room = course.answer.written, (0, LONGEST_ANSWER)
        yield Control("paragraph", name, readable(part.ask), text, markdown=True, bounds=room, act=write)
    onward = [
        Control(
            "button",
            "next",
            "Next part" if number else "Next lesson",
            icon="arrow_forward",
            primary=True,
            act=partial(course.go_to, name, number),
        )
        for name, number in later[:1]
    ]
    yield holder("row", [*onward, _to_race(desk)] if part.races else onward)


def _to_race(desk: Desk) -> Control:
    def go() -> None:
        setup, experiment = desk.course.part.setup, desk.course.part.experiment
        desk.start(experiment.alone(experiment.lanes[0]) if setup.seeds else experiment, desk.course.source())

    return Control("button", "to_race", "Go on in Race", icon="flag", act=go)


def _hand_in_button(course: Course) -> Controls:
    if answered(course):
        opening = partial(setattr, course, "handing_in", True)
        yield Control("button", "hand_in", "Hand in your answers", icon="download", act=opening)


def _handing_in(course: Course) -> Control:
    """A download can overtake text that is still being typed. So it is in a dialog, and waits for the name."""
    sign, file, count = partial(setattr, course, "student"), partial(hand_in, course), len(answered(course))
    kept = "This browser tab keeps them through a reload. Download them before you close it."
    contents = (
        words("text", f"You have answered {count} {'part' if count == 1 else 'parts'}. {kept}"),
        Control("field", "student", "Your name", course.student, bounds=(0, LONGEST_NAME), act=sign),
        Control("download", "answers", "Download my answers", "mlpviz-answers.txt", primary=True, act=file)
        if course.student.strip()
        else words("caption", "Type your name and press Enter, and the file is ready."),
    )
    close = partial(setattr, course, "handing_in", False)
    return Control("button", "handed_in", "Hand in your answers", children=contents, act=close)
