"""Boxes that people have drawn on photos: Pascal VOC, COCO and YOLO."""

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path, PureWindowsPath
from typing import Any
from xml.etree import ElementTree

import yaml

from edge.boxes import read_yolo, yolo_file
from edge.errors import SortbinError
from edge.files import read_bytes, read_text
from edge.photo_set import Box, class_name, visible
from models.photos import shape_of

_MAX_BYTES = 512 << 20
_NAME_FILES = ("classes.txt", "obj.names", "classes.names", "labels.txt")
_YAML = (".yaml", ".yml")
_TURNS = {5: (False, False), 6: (True, False), 7: (True, True), 8: (False, True)}  # by EXIF: after swapping, flip x, y


def find_boxes(folder: Path, photos: Sequence[Path]) -> dict[Path, tuple[Box, ...]]:
    """Return the boxes of each photo that has a label file, or is named in one."""
    found, names_near = _coco(folder, photos), cache(_yolo_names)
    for photo in (each for each in photos if each not in found):
        places = (photo.parent, *(photo.parent.parent / name for name in ("Annotations", "annotations", "labels")))
        if path := next(
            filter(Path.is_file, (each / f"{photo.stem}{end}" for each in places for end in (".xml", ".XML"))), None
        ):
            found[photo] = _voc(path, photo)
        elif path := yolo_file(photo):
            found[photo] = tuple(_named(box, names_near(path.parent), path) for box in read_yolo(path))
    return found


def _in_shares(label: object, edges: Sequence[float], stated: tuple[int, int], photo: Path) -> Box:
    """A tool that ignores the EXIF turn states the stored size, and draws on the stored picture."""
    stored, orientation = shape_of(photo)
    is_turned = orientation in _TURNS
    width, height = stated if all(stated) else stored[:: -1 if is_turned else 1]
    xs, ys = [edges[0] / width, edges[2] / width], [edges[1] / height, edges[3] / height]
    if is_turned and width != height and (width > height) == (stored[0] > stored[1]):
        xs, ys = ([1 - n if flip else n for n in way] for way, flip in zip((ys, xs), _TURNS[orientation], strict=True))
    if label is None or not str(label).strip() or not (0 < max(xs) > min(xs) < 1 and 0 < max(ys) > min(ys) < 1):
        raise ValueError(f"a box of {photo.name} has no name, is empty, or lies outside it")
    return Box(class_name(str(label).strip()), (min(xs), min(ys), max(xs), max(ys)))


def _voc(path: Path, photo: Path) -> tuple[Box, ...]:
    def number(node: ElementTree.Element, key: str, default: str = "") -> float:
        return float((node.findtext(key) or default).replace(",", "."))

    try:
        root = ElementTree.fromstring(read_bytes(path, "label file", 16 << 20))
        stated = int(number(root, "size/width", "0")), int(number(root, "size/height", "0"))
        return tuple(
            _in_shares(
                each.findtext("name") or "",
                [number(each, f"bndbox/{key}") for key in ("xmin", "ymin", "xmax", "ymax")],
                stated,
                photo,
            )
            for each in root.findall("object")
        )
    except (ElementTree.ParseError, ValueError, OverflowError, LookupError) as error:
        raise SortbinError(f"{path} is not a Pascal VOC file that can be used: {error}. Save it again.") from None


def _coco(folder: Path, photos: Sequence[Path]) -> dict[Path, tuple[Box, ...]]:
    """Files in or under the folder count, and those beside it that are named after it."""
    folder, by_name, found = folder.resolve(), defaultdict(list), dict[Path, tuple[Box, ...]]()
    beside = [place / name for place in folder.parents[:2] for name in (".", "annotations")]
    files = [
        path for place in beside for path in place.glob("*.json") if folder.name.casefold() in path.stem.casefold()
    ]
    files += [path for place in beside[1:2] for path in place.glob("*.json")] + sorted(folder.rglob("*.json"))
    for photo in photos:
        by_name[_key(photo.name)].append(photo)
    for path in (each for each in dict.fromkeys(files) if not each.name.startswith(".")):
        if b'"annotations"' not in (content := read_bytes(path, "label file", _MAX_BYTES)):
            _refuse_empty(content, path)
            continue
        try:
            found |= _coco_boxes(json.loads(content), by_name)
        except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else error
            raise SortbinError(f"{path} is not a COCO file that can be used: {cause}. Export it again.") from None
    return found


def _refuse_empty(content: str | bytes, path: Path) -> None:
    """A failed export leaves such a file, and the photos would then be taken for one class."""
    if not content.strip():
        raise SortbinError(f"The label file {path} is empty. Export it again, or remove it.")


def _key(name: str) -> str:
    return class_name(name).casefold()


def _coco_boxes(document: Any, by_name: dict[str, list[Path]]) -> dict[Path, tuple[Box, ...]]:
    names, drawn, found = (
        {str(each["id"]): each["name"] for each in document["categories"]},
        defaultdict[str, list](list),
        {},
    )
    for each in document["annotations"]:
        drawn[str(each["image_id"])] += [] if int(each.get("iscrowd") or 0) else [each]
    for image in document["images"]:
        parts = [_key(part) for part in PureWindowsPath(image["file_name"]).parts if part != ".."]
        named = by_name.get(parts[-1], [])
        exact = [path for path in named if [*map(_key, path.resolve().parts[-len(parts) :])] == parts]
        is_elsewhere = len(parts) > 1 and {"train", "val", "valid", "test"} & set(parts)
        if len(matches := exact or ([] if is_elsewhere else named)) > 1:
            raise ValueError(f"several photos are named {image['file_name']}")
        for photo in matches:
            stated = int(image.get("width") or 0), int(image.get("height") or 0)
            boxes = ((names[str(each["category_id"])], *map(float, each["bbox"])) for each in drawn[str(image["id"])])
            found[photo] = tuple(_in_shares(name, (x, y, x + w, y + h), stated, photo) for name, x, y, w, h in boxes)
    return found


def _yolo_names(folder: Path) -> dict[str, str] | None:
    places = (folder.resolve(), *folder.resolve().parents[:2])
    for path in (
        each
        for place in places
        for each in visible(place)
        if each.name.casefold() in _NAME_FILES or each.suffix.lower() in _YAML
    ):
        text = read_text(path, "list of classes").replace("\N{NO-BREAK SPACE}", " ")
        if path.suffix.lower() in _YAML and "names:" not in text:
            _refuse_empty(text, path)
            continue
        try:
            # Every value stays a word: a class may be called no, or 1.10.
            is_yaml = path.suffix.lower() in _YAML
            names = yaml.load(text, yaml.BaseLoader)["names"] if is_yaml else text.strip().splitlines()
            numbered = enumerate(names) if isinstance(names, list) else names.items()
            return {str(n): name.strip() for n, name in numbered if name.strip()}
        except yaml.YAMLError as error:
            line = f" at line {mark.line + 1}" if (mark := getattr(error, "problem_mark", None)) else ""
            raise SortbinError(f"{path} is not valid YAML{line}. Indent with spaces, and not tabs.") from None
        except (KeyError, TypeError, AttributeError, RecursionError):
            raise SortbinError(f"{path} has no list of names. Add one, such as names: [ripe, unripe].") from None
    return None


def _named(box: Box, names: dict[str, str] | None, path: Path) -> Box:
    if names is not None and box.label not in names:
        raise SortbinError(f"{path} has the class {box.label}, which has no name in the list of classes. Add it.")
    return box._replace(label=class_name(names[box.label])) if names else box
