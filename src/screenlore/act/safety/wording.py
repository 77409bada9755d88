"""The words by which a screen shows that a control is weighty, or that it wants a human."""

from __future__ import annotations

import re
import unicodedata


def _words(*languages: str) -> str:
    return rf"(?<![^\W\d_])(?:{'|'.join(languages)})(?![^\W\d_])"


# In lower case and with no accents, as `_plain` leaves a label.
_WEIGHTY = re.compile(
    _words(
        r"pay|buy|purchase|check ?out|(?:place|complete)(?: \w+)? (?:order|bid|booking|payment)"
        r"|^order(?! (?:by|history|number|details|status|id|date|summary|total|#))|make(?: a)? payment"
        r"|donate|transfer|withdraw|refund|sell|subscribe|unsubscribe|upgrade|renew|^book|reserve",
        r"delete|remove|erase|destroy|discard|trash|wipe|purge|overwrite|uninstall|install|revoke|terminate"
        r"|deactivate|empty (?:\w+ )?bin|clear (?:all|data|history)|factory reset|reset (?:all|password)"
        r"|(?:cancel|close)(?: \w+)? (?:account|booking|membership|order|plan|reservation|subscription)"
        r"|shut ?down|power off|format (?:disk|drive)|drop (?:table|database)",
        r"send|resend|submit|confirm|^post(?! ?code)|publish|tweet|^share|invite|deploy|merge|approve"
        r"|authori[sz]e|grant|sign(?![ -]?(?:in|on|out|up))",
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
_ASSENT = re.compile(
    r"\W*" + _words("ok|okay|yes|sure|continue|proceed|accept|agree|i agree|do it|ja|oui|si|sim|да")
    + "|确定|确认|はい"
)  # fmt: skip
_FINAL = re.compile(r"cannot be undone|can.?t be undone|irreversibl|permanently|will be (?:charged|deleted)")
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


def is_weighty(label: str) -> bool:
    """Whether a control of this name pays, deletes, sends or the like."""
    return bool(_WEIGHTY.search(_plain(label)))


def is_assent(label: str) -> bool:
    """Such a control means whatever the question above it does."""
    return bool(_ASSENT.match(_plain(label)))


def warns(text: str) -> bool:
    return is_weighty(text) or bool(_FINAL.search(_plain(text)))


def is_search(label: str) -> bool:
    return bool(_SEARCH.search(_plain(label)))


def is_message(label: str) -> bool:
    return bool(_MESSAGE.search(_plain(label)))


def is_captcha(text: str) -> bool:
    return bool(_CAPTCHA.search(_plain(text)))


def is_second_factor(text: str, *, has_field: bool) -> bool:
    """A page that only speaks of codes has no field to take one."""
    return bool(_OTHER_DEVICE.search(_plain(text)) or (has_field and _CODE.search(_plain(text))))


def _plain(text: str) -> str:
    """Accents and invisible characters go, and "deleteRow" is two words."""
    spaced = re.sub(r"(?<=[a-z]{3})(?=[A-Z][a-z])", " ", text)
    letters = unicodedata.normalize("NFKD", spaced.casefold().replace("ł", "l"))
    return " ".join("".join(c for c in letters if unicodedata.category(c) not in ("Mn", "Cf")).split())
