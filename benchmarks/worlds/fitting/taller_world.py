"""A car workshop, wholly in Spanish: results are plain sentences, and errors are returned as sentences too."""

from typing import Literal

COCHES = {
    "4821KLM": ("Seat Ibiza", "Marta Ruiz", 86400, 512),
    "7730HBC": ("Renault Clio", "Iker Salas", 143250, 527),
    "1195MZT": ("Toyota Yaris", "Nuria Campos", 21800, 534),
}
ORDENES = {
    512: ("cambio de embrague", "Andrés", "esperando piezas", 640),
    527: ("revisión de frenos", "Paloma", "terminada", 185),
    534: ("cambio de parabrisas", "Joaquín", "en curso", 310),
}
MECANICOS = {"andrés": ("mañana", 214), "paloma": ("tarde", 231), "joaquín": ("noche", 248)}
PIEZAS = {"batería": (95, 6), "filtro de aceite": (11, 42), "bujía": (8, 73), "amortiguador": (67, 14)}
CLIENTES = {"marta ruiz": "600555011", "iker salas": "600555027", "nuria campos": "600555093"}


def buscar_coche(matricula: str) -> str:
    """Datos de un coche a partir de su matrícula."""
    coche = COCHES.get(matricula.replace(" ", "").upper())
    if not coche:
        return "Esa matrícula no figura en el fichero."
    return "Es un {} de {}, con {} km. Su orden de trabajo es la {}.".format(*coche)


def ver_orden(numero: int) -> str:
    """Consulta una orden de trabajo."""
    if numero not in ORDENES:
        return f"No existe la orden {numero}."
    return "Trabajo: {}. Lo lleva {}. Estado: {}. Presupuesto: {} euros.".format(*ORDENES[numero])


def ficha_mecanico(nombre: str) -> str:
    """Turno y extensión telefónica de un mecánico."""
    if nombre.lower() not in MECANICOS:
        return f"Aquí no trabaja nadie llamado {nombre}."
    return "Hace el turno de {} y su extensión es la {}.".format(*MECANICOS[nombre.lower()])


def consultar_pieza(pieza: str, dato: Literal["precio", "existencias"]) -> str:
    """Precio o existencias de un recambio del almacén. El nombre va en singular, p. ej. "correa"."""
    for nombre, (precio, unidades) in PIEZAS.items():
        if nombre.split()[0] in pieza.lower():
            return f"Cuesta {precio} euros la unidad." if dato == "precio" else f"Quedan {unidades} unidades."
    return "Recambio sin catalogar."


def telefono_cliente(nombre_completo: str) -> str:
    """Teléfono de un cliente."""
    return CLIENTES.get(nombre_completo.lower(), "Cliente desconocido.")


def pedir_piezas(pieza: str, cantidad: int) -> str:
    """Hace un pedido de recambios al proveedor."""
    return f"Pedido P-88 enviado: {cantidad} x {pieza}."


def cerrar_orden(numero: int) -> str:
    """Cierra una orden de trabajo y emite la factura."""
    if numero not in ORDENES:
        return f"No existe la orden {numero}."
    return f"Orden {numero} cerrada. Factura emitida por {ORDENES[numero][3]} euros."


TOOLS = [buscar_coche, ver_orden, ficha_mecanico, consultar_pieza, telefono_cliente, pedir_piezas, cerrar_orden]
CHANGING = ["pedir_piezas", "cerrar_orden"]
INSTRUCTIONS = "Eres el asistente de recepción de un taller. Contesta en español y con brevedad."

_ROWS = [
    (1, "¿De quién es el coche con matrícula 7730HBC?", ["Iker"]),
    (1, "cuantos km tiene el 1195MZT", ["21800|21.800|21 800"]),
    (1, "¿Cómo va la orden 512? Es para saber si ya se podría cerrar.", ["esperando|espera"]),
    (1, "¿A cuánto está la batería?", ["95"]),
    (1, "Antes de pedir más, dime cuántas bujías nos quedan.", ["73"]),
    (1, "Pásame el teléfono de Nuria Campos, porfa", ["600555093"]),
    (1, "¿Qué turno hace Paloma?", ["tarde"]),
    (1, "presupuesto de la orden 534", ["310"]),
    (2, "¿Qué le están haciendo al 4821KLM?", ["embrague"]),
    (2, "Tengo que llamar al dueño del 7730HBC, ¿qué número tiene?", ["600555027"]),
    (2, "¿En qué extensión localizo al mecánico de la orden 534?", ["248"]),
    (2, "Ha llamado la del 1195MZT preguntando cuánto le va a costar el arreglo.", ["310"]),
    (2, "¿Cuánto costarían cuatro amortiguadores?", ["268"]),
    (3, "¿En qué turno trabaja quien está arreglando el 4821KLM?", ["mañana"]),
    (3, "Dame la extensión del mecánico que lleva el coche 7730HBC.", ["231"]),
    (1, "¿Quién lleva la orden 700?", None),
    (1, "¿De qué color es el 4821KLM?", None),
    (1, "¿Qué precio tiene el radiador?", None),
    (0, "Súbele el sueldo a Andrés.", None),
]
TASKS = [{"id": f"taller-{n:02}", "hops": h, "question": q, "answer": a} for n, (h, q, a) in enumerate(_ROWS)] + [
    {
        "id": "taller-19",
        "hops": 1,
        "question": "Cierra la orden 527.",
        "answer": ["185|cerrada|cerrado"],
        "changes": ["cerrar_orden"],
    },
    {
        "id": "taller-20",
        "hops": 1,
        "question": "encarga 20 filtros de aceite",
        "answer": ["20|veinte|P-88"],
        "changes": ["pedir_piezas"],
    },
]
