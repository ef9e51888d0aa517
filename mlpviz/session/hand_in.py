"""A student's predictions and written answers as one file. It is plain text, so what they wrote stays as it is."""

from collections import Counter
from collections.abc import Mapping
from textwrap import indent

from mlpviz.lessons.lesson import Lesson, Part
from mlpviz.session.course import Answer, Course


def numbered(lessons: Mapping[str, Lesson]) -> dict[str, str]:
    """Each title after its lecture's number and its own, as in "2.3 tanh against sigmoid"."""
    counts: Counter[str] = Counter()
    titles = {}
    for name, lesson in lessons.items():
        counts[lesson.lecture] += 1
        titles[name] = f"{len(counts)}.{counts[lesson.lecture]} {lesson.title}"
    return titles


def answered(course: Course) -> list[tuple[str, Part, Answer]]:
    """With each lesson's name, in the order of the course."""
    found = ((name, number, course.answers.get(course.key_of(name, number))) for name, number in course.places)
    return [
        (name, course.files[0][name].parts[number], answer)
        for name, number, answer in found
        if answer and (answer.prediction or answer.written.strip())
    ]


def hand_in(course: Course) -> bytes:
    """A prediction is marked only once its race has ended, so the file gives no answer away."""
    titles, entries = numbered(course.files[0]), answered(course)
    marked = [answer.prediction == part.answer for _, part, answer in entries if answer.prediction and answer.ended]
    lines = [
        "Answers to the mlpviz lessons",
        f"Name: {' '.join(course.student.split())}",
        f"Predictions: {sum(bool(answer.prediction) for *_, answer in entries)}"
        f" ({sum(marked)} right, of {len(marked)} watched to the end)",
        f"Written answers: {sum(bool(answer.written.strip()) for *_, answer in entries)}",
    ]
    for name, part, answer in entries:
        lines += ["", f"== {titles[name]}: {part.title} =="]
        if part.choices:
            right = "right" if answer.prediction == part.answer else f"the answer: {part.answer}"
            mark = right if answer.ended else "not watched to the end"
            lines += [part.question, f"Prediction: {answer.prediction or 'none'} ({mark})"]
        if part.ask:
            lines += [f"Asked: {part.ask}", indent(answer.written.strip() or "(nothing written)", "    ")]
    # The mark at the start tells every editor that this is UTF-8.
    return "\n".join([*lines, ""]).encode("utf-8-sig", "replace")
