"""Text that is hard to read, beside stock RapidOCR and Tesseract on the same pages in the same run.

python -m benchmarks.hard_text [--only KIND ...] [--fonts unseen|seen] [--seed N] [--no-peer] [--misses]
python -m benchmarks.hard_text --alarms DATA
python -m benchmarks.hard_text --table

The unseen fonts are Debian's fonts-inter, fonts-lato, fonts-paratype, fonts-crosextra-carlito,
fonts-firacode, fonts-freefont-ttf, fonts-nanum, fonts-tlwg-{loma,garuda}-ttf and fonts-lohit-deva.
No network was trained on them. The other scripts need the tesseract-ocr-script-* packages.
"""

import argparse
import io
import os
import random
import subprocess
import time
from collections import Counter
from pathlib import Path

from PIL import Image

from benchmarks.ocr_peer import StockOcr
from screenlore.core.answers import Span
from screenlore.core.geometry import Box
from screenlore.core.images import Picture, load_image
from screenlore.core.requests import Count, Read
from screenlore.models.builtin import BuiltinModel
from screenlore.query.phrases import tidy
from screenlore.vision.memo import forget_all
from screenlore.vision.ocr.reader import read_spans
from screenlore.vision.ocr.unread import unread_text
from tests.support.rendering import renderer

SURE = 0.85
LATIN = {
    "seen": ["DejaVu Sans", "Liberation Sans", "Liberation Serif", "DejaVu Sans Mono", "Roboto"],
    "unseen": ["Inter", "Lato", "PT Sans", "PT Serif", "Carlito", "Fira Code", "FreeSans"],
}
UNSEEN = {
    "Cyrillic": ["Inter", "Lato", "PT Sans", "PT Serif", "Carlito"],
    "Greek": ["Inter", "Lato", "Carlito", "FreeSans"],
    "Hangul": ["NanumGothic", "NanumBarunGothic", "NanumMyeongjo"],
    "Arabic": ["FreeSerif"],
    "Hebrew": ["FreeSans", "FreeSerif"],
    "Thai": ["Loma", "Garuda"],
    "Devanagari": ["Lohit Devanagari", "FreeSans"],
}
PHRASES = {
    "Latin": "Payment failed|Access denied|Quarterly revenue|Overdue|Upload complete|Try again later|Rejected"
    "|Session expired|Units sold|Warning|Invalid password|No results|Temperature|Project files|Draft copy",
    "Cyrillic": "Сохранить|Отмена|Ошибка оплаты|Удалить файл|Настройки|Поиск|Войти в систему|Новый заказ"
    "|Неверный пароль|Корзина пуста|Зберегти зміни|Далее|Справка|Экспорт в PDF|Заказ 1482 принят",
    "Greek": "Αποθήκευση|Ακύρωση|Η πληρωμή απέτυχε|Διαγραφή αρχείου|Ρυθμίσεις|Αναζήτηση|Σύνδεση|Επόμενο"
    "|Νέα παραγγελία|Λάθος κωδικός|Βοήθεια|Εξαγωγή σε PDF",
    "Hangul": "저장|취소|결제 실패|파일 삭제|설정|검색|로그인|새 주문|비밀번호가 틀렸습니다"
    "|다음|도움말|장바구니",
    "Arabic": "حفظ|إلغاء|فشل الدفع|حذف الملف|الإعدادات|بحث|تسجيل الدخول|طلب جديد|كلمة المرور خاطئة"
    "|التالي|مساعدة",
    "Hebrew": "שמירה|ביטול|התשלום נכשל|מחיקת קובץ|הגדרות|חיפוש|התחברות|הזמנה חדשה|סיסמה שגויה|הבא|עזרה",
    "Thai": "บันทึก|ยกเลิก|การชำระเงินล้มเหลว|ลบไฟล์|การตั้งค่า|ค้นหา|เข้าสู่ระบบ|คำสั่งซื้อใหม่|รหัสผ่านไม่ถูกต้อง|ถัดไป",
    "Devanagari": "सहेजें|रद्द करें|भुगतान विफल रहा|फ़ाइल हटाएं|सेटिंग|खोजें|लॉग इन करें|नया आदेश|गलत पासवर्ड|अगला|सहायता",
}
BORDERS = [
    "border:1px solid;line-height:.75",
    "border:2px solid;line-height:.8;border-radius:5px",
    "border:1px solid;width:170px;height:60px;line-height:.75",
    "border:1px solid #888;width:170px;height:50px;line-height:1",
    "border:2px solid;width:170px;height:40px;text-align:right",
    "border:1px solid;width:40px;padding:18px 4px",
    "border-bottom:1px solid;width:180px;line-height:.65",
    "border-left:3px solid;height:70px",
    "border:1px solid;width:170px;height:60px;display:flex;align-items:end;line-height:.65",
    "border:1px solid;width:170px;height:60px;line-height:0;padding-left:12px",
]
THEMES = ["color:#222;background:#fff", "color:#ddd;background:#202124", "color:#345;background:#eef1f5"]
KINDS = [*UNSEEN, "turned", "border", "numbers", "dark-jpeg", "cents", "large", "boxed", "cut"]
ABSENT = "error|failed|denied|Payment failed|Saved|Invalid|Not found|Retry|404|Ошибка|결제 실패"


def number(rng):
    whole, cents = rng.randrange(10 ** rng.randint(1, 4)), f"{rng.randrange(100):02}"
    forms = [f".{cents}", f".{cents[0]}", f"{whole % 10}.{cents[0]}", f"{whole:,}.{cents}", f"{whole}"]
    return rng.choice(["", "", "-", "−"]) + rng.choice(["", "", "", "$", "$", "€", "£"]) + rng.choice(forms)


def case(kind, fonts, rng):
    """The HTML of one case, and what it says."""
    family = rng.choice(UNSEEN[kind] if kind in UNSEEN and fonts == "unseen" else LATIN[fonts])
    style = f"font:{rng.choice([400, 400, 700])} {rng.randint(12, 17)}px '{family}';"
    html = text = rng.choice(PHRASES.get(kind, PHRASES["Latin"]).split("|"))
    if kind == "turned":
        angle = rng.choice([90, -90, -90, -90, 180, -45, -45, 45, -30, -60, 15, -12])
        style += f"rotate:{angle}deg;" + rng.choice(["", "", "", "border:1px solid;padding:5px 8px"])
    elif kind == "border":
        style += rng.choice(BORDERS)
    elif kind == "boxed":
        html = text = number(rng)
        style += rng.choice(BORDERS)
    elif kind == "cents":
        sign, whole, cents = rng.choice("$€£"), rng.randint(1, 499), f"{rng.randrange(100):02}"
        raised = rng.choice(["", "font-size:.5em;vertical-align:.7em", "font-size:.6em;vertical-align:.45em"])
        html, text = f"{sign}{whole}<sup style='{raised}'>{cents}</sup>", f"{sign}{whole}.{cents}"
        style += f"font-size:{rng.randint(16, 32)}px"
    elif kind == "large":
        html = text = rng.choice(["{}%", "-{}%", "{}:{:02}", "{}-{}", "+{}", "-.{}"]).format(
            *rng.sample(range(60), 2)
        )
        style += f"font-size:{rng.randint(24, 56)}px"
    elif kind == "cut":
        text, side = number(rng), rng.choice(["top", "bottom"])
        html = f"<div style='margin-{side}:-{rng.uniform(0.3, 0.6):.2f}em'>{text}</div>"
        edge = rng.choice(["", f"border-{side}:1px solid #888;width:110px;text-align:center"])
        style += f"overflow:hidden;line-height:1;{edge}"
    elif kind in ("numbers", "dark-jpeg"):
        html = text = number(rng)
    elif rng.random() < 0.3:
        style += "border:1px solid #888;border-radius:4px;padding:6px 12px"
    return f'<div dir=auto style="{style}">{html}</div>', text


def pages(render, kind, fonts, seed):
    """Each picture, with the box and the text of each of its cases."""
    rng = random.Random(f"{kind} {seed}")
    is_number = kind in ("numbers", "dark-jpeg", "cut")
    count, columns, width, height = (
        (80, 5, 130, 29) if is_number else (20, 5, 230, 190 if kind == "turned" else 90)
    )
    for theme, scale in zip(THEMES, (1, 1, 1.5), strict=True):
        cases = [case(kind, fonts, rng) for _ in range(count)]
        rule = "border-bottom:1px solid #8886;" * is_number
        cell = f"width:{width}px;height:{height}px;display:grid;place-items:center;white-space:nowrap;{rule}"
        cells = "".join(f"<div id=c{i} style='{cell}'>{html}</div>" for i, (html, _) in enumerate(cases))
        body = f"margin:0;display:flex;flex-wrap:wrap;{THEMES[1] if kind == 'dark-jpeg' else theme}"
        page = render(f"<body style='{body}'>{cells}", size=(columns * width, 200), scale=scale)
        picture = page.picture
        if kind == "dark-jpeg":
            picture.to_pil().save(saved := io.BytesIO(), "JPEG", quality=25)
            picture = load_image(Image.open(saved))
        yield picture, [(page.boxes[f"c{i}"], text) for i, (_, text) in enumerate(cases)]


def by_tesseract(picture, script):
    """The whole page as sparse text. It is told the script, and given the page at twice its size."""
    picture.to_pil().resize([2 * side for side in picture.size]).save(image := io.BytesIO(), "PNG")
    command = ["tesseract", "-", "-", "-l", script, "--psm", "11", "tsv"]
    done = subprocess.run(
        command, input=image.getvalue(), capture_output=True, env=os.environ | {"OMP_THREAD_LIMIT": "1"}
    )
    rows = [row.split("\t") for row in done.stdout.decode().splitlines()[1:]]
    return [Span(row[11], Box.from_xywh(*(int(n) / 2 for n in row[6:10]))) for row in rows if row[11].strip()]


def said_in(box, spans):
    inside = [span for span in spans if box.contains(span.box.center)]
    return "".join(span.text for span in inside), min((span.score or 0 for span in inside), default=0)


def is_same(seen, text):
    """Spaces, and marks that are not drawn, do not count."""
    return tidy(seen).replace(" ", "") == tidy(text).replace(" ", "")


def accuracy(render, options):
    peer = None if options.no_peer else StockOcr()
    for kind in options.only:
        tally = Counter()
        for picture, cases in pages(render, kind, options.fonts, options.seed):
            ours, theirs = BuiltinModel().answer(Read(picture)).spans, []
            if peer:
                theirs = by_tesseract(picture, kind) if kind in UNSEEN else peer.answer(Read(picture)).spans
            for box, text in cases:
                seen, score = said_in(box, ours)
                if is_same(seen, text):
                    outcome = "right" if score >= SURE else "right but unsure"
                elif kind not in (*UNSEEN, "turned", "border"):
                    outcome = "wrong but unsure" if score < SURE else "wrong"
                else:
                    is_told = any(box.contains(place.center) for place in unread_text(picture, text))
                    outcome = "told as unread" if is_told else "wrong"
                tally.update(["cases", outcome], peer=is_same(said_in(box, theirs)[0], text))
                if options.misses and not outcome.startswith("right"):
                    print(f"  {outcome}: {text!r} as {seen!r} ({score:.2f}) at {box.center}")
        print(f"{kind}: {dict(tally if peer else +tally)}", flush=True)


def alarms(data):
    """How often `unread_text` finds a place for a phrase that is not on a real screen."""
    files = [*data.glob("linux-apps/images/**/*.png"), *data.glob("web-pages/*/input.png")]
    files += [*sorted(data.glob("ui-vision/**/*.png"))[::15], *sorted(data.glob("coco/**/*.jpg"))[::5]]
    files = sorted(files)[::2]
    asked = raised = seconds = 0
    for file in files:
        picture = load_image(file)
        shown = " ".join(span.text for span in read_spans(picture)).lower()
        for wanted in dict.fromkeys(f"{ABSENT}|{PHRASES['Latin']}".split("|")):
            if wanted.lower() not in shown:
                started = time.process_time()
                places = unread_text(picture, wanted)
                asked, raised = asked + 1, raised + bool(places)
                seconds += time.process_time() - started
                if places:
                    print(f"  {file.name}: {wanted!r} at {places[0]}")
    print(f"{len(files)} screens: {raised} of {asked} questions, {1000 * seconds / asked:.1f} CPU ms each")


def table(render):
    """The CPU time to read 3,000 cells at 4K, and to relate them."""
    rng, model = random.Random(0), BuiltinModel()
    words = PHRASES["Latin"].replace("|", " ").split()
    fillings = {
        "numbers": lambda column: f"{rng.uniform(0, 9999):.2f}",
        "a third words": lambda column: f"{rng.uniform(0, 9999):.2f}" if column % 3 else rng.choice(words),
        "codes": lambda column: f"{rng.choice('ABCDEFGH')}{rng.choice('KMNPRT')}-{rng.randrange(10000):04}",
    }
    for name, filling in fillings.items():
        rows = [[filling(column) for column in range(30)] for _ in range(100)]
        style = "td{font:13px 'Liberation Sans';border:1px solid #ccc;width:118px;height:18px}"
        html = "".join("<tr>" + "".join(f"<td>{cell}" for cell in row) for row in rows)
        page = render(
            f"<style>{style}</style><table style='border-collapse:collapse'>{html}", size=(3840, 2160)
        )
        picture = Picture(page.picture.pixels)
        forget_all()
        started = time.process_time()
        read = Counter(span.text for span in model.answer(Read(picture)).spans)
        right = (read & Counter(cell for row in rows for cell in row)).total()
        print(f"{name}: {right} of 3000 cells in {time.process_time() - started:.1f} CPU s", flush=True)
        if name == "numbers":
            model.answer(Count(picture, "text"))
            for query in ("text above text", "text below text"):
                started = time.process_time()
                model.answer(Count(picture, query))
                print(f"  count {query!r}: {time.process_time() - started:.1f} CPU s", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--only", nargs="+", choices=KINDS, default=KINDS)
    parser.add_argument("--fonts", choices=list(LATIN), default="unseen")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--no-peer", action="store_true")
    parser.add_argument("--misses", action="store_true", help="list each case that is not read")
    parser.add_argument("--alarms", type=Path, metavar="DATA", help=alarms.__doc__)
    parser.add_argument("--table", action="store_true", help=table.__doc__)
    options = parser.parse_args()
    if options.alarms:
        return alarms(options.alarms)
    with renderer() as render:
        return table(render) if options.table else accuracy(render, options)


if __name__ == "__main__":
    main()
