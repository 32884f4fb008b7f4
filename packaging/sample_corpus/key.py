"""The answer key, from the same data as the documents."""

import datetime
from collections.abc import Iterator, Mapping, Sequence

from sample_corpus.model import AnyDocument, LabReport, LabSheet, Licence, Notice, Rendered, Scan, Site

Entry = dict[str, object]


def answer_key(as_of: datetime.date, sites: Sequence[Site], files: Mapping[str, Rendered]) -> Entry:
    return {
        "as_of": as_of.isoformat(),
        "documents": [_document(site, document) for site in sites for document in site.documents],
        "conditions": [
            entry
            for site in sites
            for licence in site.licences
            for entry in _conditions(site, licence, files)
        ],
        "licences": [
            {
                "path": site.path_of(licence),
                "expires": licence.expires.isoformat(),
                "state": licence.state.value,
            }
            for site in sites
            for licence in site.licences
        ],
        "exceedances": [entry for site in sites for entry in _exceedances(site, files)],
        "pairings": [entry for site in sites for entry in _pairings(site)],
    }


def _document(site: Site, document: AnyDocument) -> Entry:
    typed = "sheet" if isinstance(document, LabSheet) else "text"
    return {
        "path": site.path_of(document),
        "site": site.name,
        "type": document.type,
        "date": document.date.isoformat(),
        "status": "illegible" if document.scan is Scan.ILLEGIBLE else "read",
        "origin": {None: typed, Scan.LEGIBLE: "ocr", Scan.ILLEGIBLE: None}[document.scan],
    }


def _conditions(site: Site, licence: Licence, files: Mapping[str, Rendered]) -> Iterator[Entry]:
    """One entry for each occurrence, so a recurring condition has several."""
    path = site.path_of(licence)
    for condition, page in zip(licence.conditions, files[path].row_pages, strict=True):
        for state, due, proof, extension in condition.occurrences:
            yield {
                "site": site.name,
                "licence": path,
                "page": page,
                "item": condition.item,
                "text": condition.text,
                "deadline": condition.deadline,
                "start": licence.start.isoformat(),
                "expires": licence.expires.isoformat(),
                "due": due.isoformat() if due else None,
                "state": state.value,
                "proof": site.path_of(proof) if proof else None,
                "delivered": proof.date.isoformat() if proof else None,
                "extension": site.path_of(extension) if extension else None,
            }


def _exceedances(site: Site, files: Mapping[str, Rendered]) -> Iterator[Entry]:
    for document in site.documents:
        if not isinstance(document, LabReport | LabSheet):
            continue
        path = site.path_of(document)
        for (sampled, result), page in zip(document.rows, files[path].row_pages, strict=True):
            if result.exceeds:
                yield {
                    "site": site.name,
                    "path": path,
                    "page": page,
                    "sampled": sampled.isoformat(),
                    "point": result.point,
                    "parameter": result.parameter,
                    "value": result.value,
                    "unit": result.unit,
                    "limit": result.limit,
                }


def _pairings(site: Site) -> Iterator[Entry]:
    """Every notice about a measurement. `result` is null for one that no result in the corpus matches."""
    for notice in site.documents:
        if isinstance(notice, Notice) and notice.parameter:
            yield {
                "site": site.name,
                "notice": site.path_of(notice),
                "point": notice.point,
                "parameter": notice.parameter,
                "result": site.path_of(notice.report) if notice.report else None,
            }
