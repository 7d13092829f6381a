"""Which templates a decoder and a learner can use."""

from fastparse.errors import FastparseError
from fastparse.pipeline.settings import DECODERS, Settings
from fastparse.templates.atoms import Template, template_text
from fastparse.templates.part_kinds import part_kind
from fastparse.templates.template_set import TemplateSet

_MAX_NETWORK_TEMPLATES = 512


def check_templates(settings: Settings, templates: TemplateSet) -> None:
    if settings.has_lstm or templates.family == "lstm":
        return _check_for_lstms(settings, templates)
    if templates.family == settings.family == "pcfg" and (
        templates.main[1:] or not _is_plain(templates.main[0])
    ):
        raise FastparseError(f"{settings.templates}: a grammar's terminals are one attribute, such as w.tag")
    if templates.family != settings.family:
        usable = " or ".join([name for name, family in DECODERS.items() if family == templates.family][:2])
        raise FastparseError(
            f"{settings.templates}: the decoder {settings.decoder} cannot use "
            f"'{template_text(templates.main[-1])}' or the other {templates.family} templates here; "
            f"choose other --templates, or --decoder {usable}"
        )
    higher = [template for template in templates.main if not part_kind(template).is_first_order]
    if higher and settings.loss != "hinge":
        raise FastparseError(
            f"{settings.templates}: {settings.learner} sums over single arcs, so it cannot use "
            f"'{template_text(higher[0])}'; remove the templates with g, sib or sib2, or use --learner hinge"
        )
    if settings.learner == "mlp":
        _check_for_networks(settings, templates)


def _is_plain(template: Template) -> bool:
    return len(template) == 1 and not template[0].paths[0].links and not isinstance(template[0].what, str)


def _check_for_lstms(settings: Settings, templates: TemplateSet) -> None:
    if not settings.has_lstm or templates.family != "lstm":
        raise FastparseError(
            f"{settings.templates}: the LSTM presets, and only they, take files with '@parser lstm'"
        )
    for template in templates.main:
        if not _is_plain(template):
            raise FastparseError(
                f"{settings.templates}: an LSTM finds conjunctions and neighbours itself, so it cannot use "
                f"'{template_text(template)}'; give each attribute of w a line of its own"
            )


def _check_for_networks(settings: Settings, templates: TemplateSet) -> None:
    for template in templates.main:
        if len(template) > 1 and part_kind(template).segment:
            raise FastparseError(
                f"{settings.templates}: mlp averages the embeddings of a segment's words, so it cannot use "
                f"'{template_text(template)}'; give the segment a line of its own, or use --learner hinge"
            )
    if max(len(templates.main), len(templates.labels)) > _MAX_NETWORK_TEMPLATES:
        raise FastparseError(
            f"{settings.templates}: mlp takes at most {_MAX_NETWORK_TEMPLATES} templates in a section"
        )
