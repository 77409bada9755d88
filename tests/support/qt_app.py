"""A real Qt app, run by the system's Python. Its argument is Qt's version; each line of input is run."""

import importlib
import sys

QtCore, QtWidgets = (importlib.import_module(f"PyQt{sys.argv[1]}.{name}") for name in ("QtCore", "QtWidgets"))
Qt = QtCore.Qt


class Orders(QtCore.QAbstractTableModel):
    def rowCount(self, _):  # noqa: N802
        return 100_000

    def columnCount(self, _):  # noqa: N802
        return 2

    def data(self, index, role):
        return f"{'AB'[index.column()]}{index.row() + 1}" if role == Qt.ItemDataRole.DisplayRole else None


def page(title, *rows):
    form = QtWidgets.QFormLayout(widget := QtWidgets.QWidget())
    for row in rows:
        form.addRow(*row)
    tabs.addTab(widget, title)


chosen = []
app = QtWidgets.QApplication(["probe"])
window = QtWidgets.QMainWindow(windowTitle="Probe")
menu = window.menuBar().addMenu("&File")
menu.addAction("&Archive\tCtrl+R")
menu.addMenu("Recent").addAction("Ledger").triggered.connect(lambda: chosen.append("Ledger"))
icon = app.style().standardIcon(QtWidgets.QStyle.StandardPixmap.SP_DialogSaveButton)
bar = window.addToolBar("Tools")
bar.addAction(icon, "&Save")
bar.addWidget(QtWidgets.QToolButton(icon=icon, toolTip="<b>Print</b> it"))
bar.addWidget(QtWidgets.QToolButton(text="Bold", checkable=True, checked=True))
window.setCentralWidget(tabs := QtWidgets.QTabWidget())

(size := QtWidgets.QComboBox()).addItems(["Small", "Medium", "Large"])
size.setCurrentIndex(1)
(some := QtWidgets.QCheckBox("Some", tristate=True)).setCheckState(Qt.CheckState.PartiallyChecked)
page(
    "&Form",
    [QtWidgets.QPushButton("&Go", styleSheet="background: #0060df; border: 0; padding: 8px")],
    ["&Name", QtWidgets.QLineEdit("Ada", placeholderText="First and last")],
    ["Password", QtWidgets.QLineEdit(echoMode=QtWidgets.QLineEdit.EchoMode.Password)],
    ["Code", QtWidgets.QLineEdit("X7", readOnly=True)],
    ["Size", size],
    ["Count", QtWidgets.QSpinBox(value=3)],
    ["Volume", QtWidgets.QSlider(Qt.Orientation.Horizontal, value=40)],
    [QtWidgets.QCheckBox("Paid && sent", checked=True)],
    [some],
    [QtWidgets.QPushButton("Send", enabled=False)],
)
(table := QtWidgets.QTableView()).setModel(orders := Orders())
(fruit := QtWidgets.QListWidget()).addItems([f"Fruit {number}" for number in range(1, 501)])
folders = QtWidgets.QTreeWidget(headerHidden=True)
QtWidgets.QTreeWidgetItem(QtWidgets.QTreeWidgetItem(folders, ["Inbox"]), ["Folded"])
page("Views", [table], [fruit], [folders])
rows = QtWidgets.QVBoxLayout(long := QtWidgets.QWidget())
for number in range(1, 41):
    rows.addWidget(QtWidgets.QPushButton(f"Row {number}"))
(pane := QtWidgets.QScrollArea()).setWidget(long)
page("Rows", [pane])

dialog = QtWidgets.QDialog(window, windowTitle="Are you sure", modal=True)
QtWidgets.QVBoxLayout(dialog).addWidget(QtWidgets.QPushButton("Confirm"))


def obey():
    exec(sys.stdin.readline() or "app.quit()", globals())
    print(flush=True)


commands = QtCore.QSocketNotifier(0, QtCore.QSocketNotifier.Type.Read, activated=obey)
window.resize(360, 380)
window.show()
app.exec()
