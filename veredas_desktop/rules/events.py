"""Finds the events that a clause counts from, waits for or lasts through."""

import re

from veredas_desktop.rules.doubt import Doubt
from veredas_desktop.rules.scanner import TAKEN, Scanner, tidy
from veredas_desktop.rules.terms import EventKind, StartEvent
from veredas_desktop.text.dates import dates_in

# An event's name runs to the end of its phrase, or to where the next piece of timing begins.
_NEXT = r"(?:e|ou) (?:antes|apos|ate|n[ao]|durante|quando|sempre|conforme)\b|durante\b|antes d|apos\b"
NAME = rf"(?:(?! (?:{_NEXT}))(?:[^,;:.(){TAKEN}]|(?<=\d)\.(?=\d)))*\w"
OF = r"d(?:e|[ao]s?)"
_ARTICLE = r"(?:(?:[ao]s?|sua|seu|respectiv[ao]|efetiv[ao]|data d[eao]) )*"

_OWN_EVENTS = {
    EventKind.ISSUE: "emissao|expedicao|concessao|assinatura|obtencao|deferimento",
    EventKind.PUBLICATION: "publicacao",
    EventKind.RECEIPT: "recebimento|ciencia|cientificacao|notificacao|intimacao|retirada",
}
_OWN = "|".join(_OWN_EVENTS.values())
_MILESTONES = (
    "formalizacao|renovacao|revalidacao|requerimento|solicitacao|pedido|inicio|termino|conclusao|"
    "encerramento|desativacao|desmobilizacao|descomissionamento|ocorrencia|constatacao|vistoria|"
    rf"entrada em operacao|(?:final|fim) {OF} (?:cada )?(?:obra|instalac|implantac|atividade|campanha)\w*"
)
HAPPENING = (
    rf"{_ARTICLE}(?:{_OWN}|{_MILESTONES}|coleta|amostragem|aprovacao|realizacao|protocolo|entrega|data)\b"
)

# "Da LO" is not among them: in an installation licence, that is a document still to come.
_THIS_DOCUMENT = (
    r"(?:dest[ae]|dess[ae]|d[ao] presente)\b|"
    r"d[aeo] (?:(?:concessao|certificado) d[ae] )?"
    r"(?:licenca|autorizacao|notificacao|oficio|auto|decisao|(?:concessao|certificado)$)\b"
    r"(?! de (?:operacao|instalacao|supressao)| para)"
)

_LICENCE = (
    r"(?:(?:d[ae]|desta|dessa|a|da presente|da respectiva) (?:licenca|l(?:[piou]|[aio][cs])|mesma)\b"
    r"(?: ambiental| de operacao| de instalacao)?|desta\b(?: autorizacao)?)"
)
_PHRASE_ENDS = r"(?=$|[,;.:)]| \(| (?:sob|conforme|nos termos|e|ou|com)\b)"
EXPIRY = (
    rf"{_ARTICLE}(?:vencimento|expiracao|expirar|vencer|(?:prazo de )?validade|"
    rf"(?:termino|fim|final)(?= {OF} (?:seu |sua )?(?:prazo de )?(?:validade|vigencia)| d\w+ licenca))"
    rf"(?: (?:{OF} )?(?:seu |sua |o )?(?:prazo(?: de (?:validade|vigencia))?|validade|vigencia))?"
    rf"(?: (?P<licence>{_LICENCE})|{_PHRASE_ENDS})"
)
LICENCE_RENEWAL = rf"(?:renovacao|revalidacao)(?: {_LICENCE}|{_PHRASE_ENDS}| dev\w+)"
# Beside one of these, a bare "vencimento" may be theirs and not the licence's.
OTHER_PAPERS = r"outorgas?|avcb|alvaras?|condicionantes?|certificados?|contratos?|apolices?|cadastros?|ctf"

_COUNTED = r"(?:contad[ao]s?|contar|contando-se|contam-se|contam|correm|fluem)"
_FROM = (
    rf"(?:(?:a )?{_COUNTED} )?(?:a partir d(?:e|[ao]s?|est[ae])|apos|depois {OF}|desde)|"
    rf"(?:a )?{_COUNTED} d(?:e|[ao]s?|est[ae])|"
    rf"(?<={TAKEN} )(?:{OF}(?= {HAPPENING})|(?:subsequentes?|seguintes?|posteriores) ao?)"
)
_CONDITION = (
    r"(?:em|no|nos) casos? de|caso|na hipotese de|sempre que|quando(?! d[ao]\b)|assim que|tao logo|"
    r"na (?:ocorrencia|eventualidade|iminencia) de|toda vez que|"
    r"se (?:houver|ocorrer|for)|havendo|ocorrendo|uma vez(?= \w+[ai]d[ao]s?\b)|"
    r"^(?:concluid|finalizad|encerrad|constatad|iniciad|aprovad|find)[ao]s?"
)
_MOMENT = (
    rf"antes {OF}|(?:previamente|anteriormente|previ[ao]) a(?:os?|s)?|precedid[ao]s? {OF}|"
    rf"(?:quando|por ocasiao|no ato|no momento|na ocasiao) {OF}|"
    r"(?:n[ao]s?|ao|ate [ao]|junto ao?|(?:junto|juntamente) com [ao]|com o|a cada|para (?:a|o|fins de))"
    rf"(?= (?:proxim[ao]s? |processo de |fase de )?(?:{_MILESTONES})s?\b)|"
    r"a cada(?= campanha| coleta| troca| alteracao)|(?:ate a|na|para a)(?= (?:emissao|obtencao|concessao) d)"
)
# These name an event with nothing after them: "comunicar previamente", "Prazo: início da operação".
_BARE_MOMENT = (
    r"^previamente|previamente(?! \w+[ai]d[ao]s?\b)|antecipadamente|"
    r"(?:com antecedencia|na (?:fase d[ae] )?l[io])(?=[.;]?$)|"
    rf"(?:^|(?<=^prazo: ))(?:proxim[ao] )?(?:{_MILESTONES})(?: {OF} {NAME})?(?=[.;]?$)"
)
_PHASE = r"(?:operacao|instalacao|implantacao|obras?|vigencia|validade|funcionamento|vida util)\b"
_THROUGHOUT = (
    rf"(?:durante|enquanto|ao longo {OF}|(?:por|em) tod[ao] [ao](?= {_PHASE}| periodo| prazo)) {NAME}|"
    rf"(?:n[ao]|pelo) (?:(?:fase|prazo|periodo) de {_PHASE}|vigencia)(?:{NAME})?|"
    rf"(?:^|(?<=^prazo: ))(?:toda a )?(?:fase de )?{_PHASE}(?: d\w+ \w+(?: \w+)?)?(?=[.;]?$)"
)
CONSTANTLY = (
    r"permanentemente|continuamente|ininterruptamente|constantemente|"
    r"(?<!preservacao )permanentes?|continu(?:ad)?[ao]s?|ininterrupt[ao]s?|"
    r"sempre|rotineiramente|periodicamente|regularmente|a qualquer (?:tempo|momento)|"
    r"^(?:constantes?|periodic[ao]s?|rotina)(?=[.;]?$)"
)
# In "na data de sua publicação, a partir da qual correm os prazos", the event comes first.
_FROM_WHICH = re.compile(
    r"(?i)\b(?:na data d[aeo]|com [ao]) ([^,;.]{1,60}),? (?:a partir )?d(?:[ao] qual|e quando)"
)


def start_event_in(text: str) -> StartEvent | None:
    """The one event that a text, such as a table's footnote, says that deadlines count from."""
    try:
        events = take_start_events(Scanner(_FROM_WHICH.sub(r"a partir de \1,", tidy(text))))
    except Doubt:
        return None
    return events[0] if len(events) == 1 else None


def take_start_events(scanner: Scanner) -> list[StartEvent]:
    events = []
    for match in scanner.take(rf"(?:{_FROM}) (?P<name>{NAME})"):
        words, name = scanner.quote(match), re.sub(rf"^{_ARTICLE}(?:dia )?", "", match["name"])
        dates = dates_in(name)
        if dates and (dates[0].start, dates[0].end) == (0, len(name)):
            events.append(StartEvent(EventKind.OTHER, words, dates[0].date))
        elif name[:1].isdigit() or dates:
            raise Doubt("clause.not_understood", words=words)
        elif re.fullmatch(rf"(?:{_FROM})(?:(?<=desta)| esta| presente) (?:data|licenca)", match[0]):
            events.append(StartEvent(EventKind.ISSUE, words))
        else:
            events.append(StartEvent(_kind(name), words))
    return events


def _kind(name: str) -> EventKind:
    for kind, nouns in _OWN_EVENTS.items():
        if re.match(rf"(?:{nouns})(?:$| n[ao] | (?:{_THIS_DOCUMENT}))", name):
            return kind
    return EventKind.OTHER


def take_conditions(scanner: Scanner) -> list[str]:
    """Such as "em caso de acidente": things that may never happen."""
    return [scanner.quote(match) for match in scanner.take(rf"(?:{_CONDITION}) {NAME}")]


def take_moments(scanner: Scanner) -> list[str]:
    """Such as "na formalização da LO": the event is itself the deadline."""
    return [scanner.quote(match) for match in scanner.take(rf"(?:{_MOMENT}) {NAME}|{_BARE_MOMENT}")]


def take_phases(scanner: Scanner) -> list[str]:
    """Such as "durante a vigência da licença"."""
    return [scanner.quote(match) for match in scanner.take(_THROUGHOUT)]
