"""Predict, watch, explain."""

from functools import partial

from mlpviz.data.digits import needs_download
from mlpviz.session.controls import Control, Controls, Page, holder, words
from mlpviz.session.course import Course
from mlpviz.session.desk import Desk


def page(desk: Desk) -> Page:
    course = desk.course
    (lessons, problems), (name, number) = course.files, course.place
    introduction = [] if number or not lessons[name].introduction else [lessons[name].introduction]
    # The race has the whole width until there is something to explain.
    columns = [holder("group", _race(desk), "lesson_race")]
    if course.findings:
        columns.append(holder("group", _explanation(desk)))
    main = (
        holder("group", (words("warning", problem) for problem in problems), "lesson_problems"),
        holder("row", _pickers(course)),
        holder("group", (words("text", text, markdown=True) for text in (*introduction, course.part.question))),
        holder("row", _prediction(desk)),
        holder("columns", columns, value=(2, 1)[: len(columns)]),
    )
    return Page(main)


def _pickers(course: Course) -> Controls:
    lessons, (name, number) = course.files[0], course.place
    titles = {each: f"{place}. {lesson.title}" for place, (each, lesson) in enumerate(lessons.items(), 1)}
    yield Control("select", "lesson", "Lesson", name, titles, bare=True, act=lambda new: course.go_to(new, 0))
    if len(parts := lessons[name].parts) > 1:
        headings = {place: part.title for place, part in enumerate(parts)}
        yield Control("pills", "part", "Part", number, headings, bare=True, act=partial(course.go_to, name))


def _prediction(desk: Desk) -> Controls:
    course = desk.course
    part, prediction, findings = course.part, course.answer.prediction, course.findings
    if findings and findings.failed:
        failed = "; ".join(findings.failed)
        yield words(
            "warning", f"This run did not go as the lesson expects ({failed}). Trust the numbers over the words."
        )
    elif findings and prediction == part.answer:
        yield words("success", f"You were right: **{part.answer}**", markdown=True)
    elif findings:
        said = f" You said: {prediction}." if prediction in part.choices else ""
        yield words("info", f"The answer: **{part.answer}**.{said}", markdown=True)
    elif course.answer.ended:
        if not desk.stuck and not needs_download(part.experiment.data):
            yield Control("work", label="Measuring", act=course.measure)
    elif prediction in part.choices:
        yield words("text", f"Your prediction: **{prediction}**.", markdown=True)
        yield words("caption", f"The explanation comes at epoch {part.experiment.epochs:,}.")
        yield Control("button", "skip", "Skip to the end", icon="skip_next", act=course.skip)
    else:
        yield words("text", "**Predict, and the race starts:**", markdown=True)
        for number, choice in enumerate(part.choices):
            predict = partial(course.predict, choice)
            yield Control("button", f"lesson_choice_{number}", choice, primary=True, markdown=True, act=predict)


def _race(desk: Desk) -> Controls:
    if needs_download(data := desk.course.part.experiment.data) and not desk.equipment.has("downloads"):
        yield words("error", f"This lesson's race needs the data set {data}, which only the mlpviz app has.")
    elif needs_download(data):
        yield words("error", f"This lesson's race needs the data set {data}. Go on in Race to download it.")
        yield _to_race(desk)
    else:
        yield Control("stage")


def _explanation(desk: Desk) -> Controls:
    course = desk.course
    findings, later = course.findings, course.places[course.places.index(course.place) + 1 :]
    yield holder(
        "group", [words("text", findings.explanation if findings else "", markdown=True)], "lesson_explanation"
    )
    stop = course.part.experiment.epochs
    yield words("caption", f"Measured in this race, at epoch {stop:,} unless another moment is named.")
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
    yield holder("row", [*onward, _to_race(desk)])


def _to_race(desk: Desk) -> Control:
    return Control(
        "button", "to_race", "Go on in Race", icon="flag", act=partial(desk.start, desk.course.part.experiment)
    )
