"""The words that mark a control or a question as risky, or a screen as needing a human."""

from __future__ import annotations

import re
import unicodedata


def _words(*languages: str) -> str:
    return rf"(?<![^\W\d_])(?:{'|'.join(languages)})(?![^\W\d_])"


# In lower case and with no accents, as `_plain` leaves a label.
_RISKY = re.compile(
    _words(
        r"pay|buy|purchase|check ?out|(?:place|complete)(?: \w+)? (?:order|bid|booking|payment)"
        r"|^order(?! (?:by|history|number|details|status|id|date|summary|total|#))|make(?: a)? payment"
        r"|donate|transfer|withdraw|refund|sell|subscribe|unsubscribe|upgrade|renew|^book|reserve",
        r"delete|remove|erase|destroy|discard|trash|wipe|purge|overwrite|uninstall|install|revoke|terminate"
        r"|deactivate|empty (?:\w+ )?bin|clear (?:all|data|history)|factory reset|reset (?:all|password)"
        r"|(?:cancel|close)(?: \w+)? (?:account|booking|membership|order|plan|reservation|subscription)"
        r"|shut ?down|power off|format (?:disk|drive)|drop (?:table|database)",
        r"send|resend|submit|confirm|^post(?! ?code)|publish|tweet|^share|invite|deploy|merge|approve"
        r"|don.?t save|do not save|without saving|authori[sz]e|grant|sign(?![ -]?(?:in|on|out|up))",
        r"(?:be)?zahlen|kaufen|bestellen|uberweisen|buchen|loschen|entfernen|(?:ab|ver)?senden"
        r"|abschicken|veroffentlichen|bestatigen|kundigen",
        r"payer|acheter|commander|supprimer|effacer|envoyer|publier|confirmer|valider",
        r"pagar|comprar|transferir|eliminar|borrar|excluir|apagar|enviar|publicar|confirmar",
        r"paga|acquista|elimina|invia|conferma|betalen|kopen|verwijderen|verzenden|versturen",
        r"zaplac|kup|usun|wyslij|zaplatit|koupit|smazat|odeslat|оплатить|купить|удалить|отправить",
    )
    + "|支付|付款|购买|購買|下单|转账|删除|刪除|发送|發送|提交|发布|購入|支払|注文|削除|送信"
    + unicodedata.normalize("NFKD", "|결제|구매|삭제|전송|보내기")
    + "|🗑"
)
_YES = re.compile(r"\W*" + _words("yes|yeah|sure|do it|ja|oui|si|sim|tak|ano|да") + "|はい|是")
_ASSENT = re.compile(
    r"\W*"
    + _words("ok|okay|continue|proceed|accept|agree|i agree|apply|go$|go ahead|finish|complete")
    + "|确定|确认"
)
_NO = r"no|nein|non|nao|nee|nie|ne|нет|否|いいえ"
_BACK = r"(?:go |take me )?back|previous|zuruck|retour|volver|voltar|indietro|terug|назад|返回|戻る"
_DECLINE = re.compile(
    rf"\W*(?:(?:{_NO})(?:,.*| thank.*)?|{_BACK}|cancel|close|dismiss|abort|decline|reject|deny|skip|[x×✕]"
    r"|not (?:now|yet)|(?:maybe )?later|never ?mind|stay(?: here)?|keep(?: it| them| both| editing)?"
    r"|(?:don.?t|do not) (?!save|keep)\w+|abbrechen|schliessen|annuler|fermer|cancelar|cerrar|fechar|annulla"
    r"|annuleren|anuluj|zrusit|отмена|取消|关闭|キャンセル|" + unicodedata.normalize("NFKD", "취소") + r")\W*"
)
_HARM = r"delet|remov|eras|destro|discard|wip|purg|overwrit|replac|revok|terminat|charg|bill|debit|clos"
_FINAL = re.compile(
    r"(?:not|n.t) be (?:undone|re(?:cover|vers|stor)ed)|irreversib|permanently|for good|forever"
    r"|unwiderruflich|endgultig|definitiv(?:e|a)ment|permanentemente|nieodwracaln|безвозвратно|永久"
    r"|\b(?:deletes|removes|erases|destroys|discards|wipes|purges|overwrites|revokes|terminates|drops)\b"
    r"|\b(?:is|are|gets?) (?:\w+ )?(?:charged|billed|debited)\b"
    rf"|\b(?:will|going to|about to|this) (?:\w+ ){{0,2}}(?:{_HARM}|los[et]|sen[dt]|cancel|reset)"
)
_LOSS = re.compile(_words(r"los[et]|unsaved|overwritten|replaced?|payment|charged?"))
_MONEY = re.compile(r"[$€£¥₹] ?\d|\d ?(?:[€£₹]|(?:usd|eur|gbp|chf)\b)")
_FUTURE = re.compile(r"\b(?:will|won.t|going to|about to)\b|['’]ll\b")
_REPORT = re.compile(r"\b(?:could ?n.?t|could not|failed|unable to|ha(?:s|ve) been)\b|^\w+ \w+ed\W*$")
_OPEN_QUESTION = re.compile(_words("^(?:what|which|who|where|when|why|how)"))
_LEAD_IN = r"\W*(?:(?:are you sure(?: that)?|do|would) you (?:really )?(?:want|like|wish) to )?"
_HARMLESS = re.compile(
    rf"{_LEAD_IN}(?:open|show|view|preview|see|go to|search|find|sort|filter|copy|print|download|export|save"
    r"|reload|refresh|retry|try again|play|resume|translate|(?:sign|log) ?(?:in|out)|stay|still there"
    r"|switch to .*(?:theme|mode|view)|.*\btour"
    r"|forgot|new here|(?:don.t|already) have an account|need help)\b"
    r"(?!.*\b(?:and|all|every\w*|over|anyway)\b)|.*\bcookies\b"
)
_CONFIRMATION = re.compile(r"\b(?:you sure|really|you (?:want|wish) to|continue|proceed)\b")
_KEEPING = re.compile(rf"{_LEAD_IN}(?:save|keep)\b")
_SEARCH = re.compile(_words("search|find|filter|suchen?|rechercher?|buscar|cerca|поиск") + "|搜索|検索")
_MESSAGE = re.compile(_words("message|reply|comment|chat|nachricht|mensaje") + "|消息")
_CAPTCHA = re.compile(
    r"\bi.? ?a?m (?:not a robot|human)\b|^captcha\W*$|\bare you a (?:robot|human)\b"
    r"|(?:verify|confirm|prove)(?: that)? you.? ?a?re (?:a )?(?:human|not a (?:ro)?bot)"
    r"|select all (?:the )?(?:images|squares)|(?:solve|complete|enter|type) (?:the|this) (?:re|h)?captcha"
    r"|(?:type|enter) the (?:characters|letters|text) (?:you see|shown|in the (?:image|picture))"
    r"|kein roboter|pas un robot|no soy un robot|не робот|人机验证"
)
_CODE = re.compile(
    r"(?:verification|authentication|authenticator|one.time|sign.in|login|two.factor|2fa|sms|[4-8].digit)"
    r" (?:pass)?code|one.time password|code (?:that )?we (?:just )?(?:sent|texted|emailed)|^otp\b"
    r"|code from (?:your|the) (?:authenticat|app|phone)|bestatigungscode|codi?g?[eo] de verifica|验证码"
)
_OTHER_DEVICE = re.compile(
    r"approve (?:the |this |your )?(?:sign.in|login)|(?:touch|insert|tap) your security key"
)


def is_risky(label: str) -> bool:
    """Whether a control of this name pays, deletes, sends or the like."""
    return bool(_RISKY.search(_plain(label)))


def is_yes(label: str) -> bool:
    return bool(_YES.match(_plain(label)))


def is_assent(label: str) -> bool:
    """Whether `label` is like Yes or OK, which agree to whatever the text above them says."""
    return is_yes(label) or bool(_ASSENT.match(_plain(label)))


def declines(label: str) -> bool:
    """True for "Cancel" and "Don't send", and false for "No, delete it"."""
    plain = _plain(label)
    return bool(_DECLINE.fullmatch(plain)) and not is_risky(plain.partition(",")[2])


def is_way_out(other: str, label: str) -> bool:
    """Whether `other` declines what `label` agrees to. Back and Next only turn pages."""
    return declines(other) and not (re.fullmatch(_BACK, _plain(other)) and _plain(label) == "next")


def refusal_loses_work(question: str, label: str) -> bool:
    """True for No under "Save your changes?"."""
    return bool(_KEEPING.match(_plain(question)) and re.match(_words(_NO), _plain(label)))


def repeats(text: str, label: str) -> bool:
    """Whether `label` is the verb of `text`."""
    return bool(re.match(rf"{_LEAD_IN}{re.escape(_plain(label))}\b", _plain(text)))


def is_question(text: str) -> bool:
    return bool(re.search(r"[?؟]\W*$|^¿", _plain(text)))


def asks_to_confirm(question: str) -> bool:
    """True for "Do you want to…?", and false for "Need a hand?"."""
    return bool(_CONFIRMATION.search(_plain(question)))


def asks_for_input(question: str) -> bool:
    return bool(_OPEN_QUESTION.match(_plain(question)))


def is_harmless(text: str) -> bool:
    """Whether a question or a title offers one of the few things that are known to cost nothing."""
    return bool(_HARMLESS.match(_plain(text)))


def is_final(text: str) -> bool:
    """Whether `text` says that something will be lost or charged, or cannot be undone."""
    return bool(_FINAL.search(_plain(text)))


def warns(text: str) -> bool:
    plain = _plain(text)
    return is_risky(text) or any(pattern.search(plain) for pattern in (_FINAL, _LOSS, _MONEY))


def names_a_sum(text: str) -> bool:
    return bool(_MONEY.search(_plain(text)))


def predicts(text: str) -> bool:
    """Whether `text` predicts a consequence of any kind."""
    return bool(_FUTURE.search(_plain(text)))


def is_report(text: str) -> bool:
    """Whether `text` reports something past, as "Could not delete it" and "Order placed" do."""
    return bool(_REPORT.search(_plain(text))) and not (is_question(text) or predicts(text))


def is_search(label: str) -> bool:
    return bool(_SEARCH.search(_plain(label)))


def is_message(label: str) -> bool:
    return bool(_MESSAGE.search(_plain(label)))


def is_captcha(text: str) -> bool:
    return bool(_CAPTCHA.search(_plain(text)))


def is_second_factor(text: str, *, has_field: bool) -> bool:
    """A mention of a code counts only if the page has a field to take one."""
    return bool(_OTHER_DEVICE.search(_plain(text)) or (has_field and _CODE.search(_plain(text))))


def _plain(text: str) -> str:
    """Fold case, drop accents and invisible characters, and split "deleteRow" into two words."""
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", text)
    letters = unicodedata.normalize("NFKD", spaced.casefold().replace("ł", "l"))
    return " ".join("".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")).split())
