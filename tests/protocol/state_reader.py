"""Reads the state of protocol 2 as docs/protocol.md describes it. It uses nothing of Architect."""

import struct

ADD, SET, EDIT, REMOVE = range(4)


class StateReader:
    def __init__(self, patch):
        self.world = {}
        self.components = []
        self._patch = patch

    def handle(self, message):
        match message:
            case ['schema', schema, *_]:
                self.components = schema['components']
            case ['state', _, blocks, extras, *_]:
                if extras.get('reset'):
                    self.world.clear()
                for block in blocks:
                    self._apply(*block)
                for entity in read_ids(extras.get('gone', [])):
                    self.world.pop(entity, None)

    def _apply(self, action, number, ids, *columns):
        component, ids = self.components[number], list(read_ids(ids))
        name = component['name']
        for entity in ids:
            if action == ADD:
                self.world.setdefault(entity, {})[name] = {}
            elif action == REMOVE:
                self.world.get(entity, {}).pop(name, None)
        for position, column in zip(columns[::2], columns[1::2], strict=True):
            field = component['fields'][position]
            for entity, value in zip(ids, read_column(column, field.get('precision')), strict=True):
                fields, key = self.world[entity][name], field['name']
                if action == EDIT:
                    for edit in value:
                        apply_edit(fields, key, *edit)
                elif field.get('patchable') and type(value) is dict and '$patch' in value:
                    fields[key] = self._patch(fields[key], value['$patch'])
                else:
                    fields[key] = value


def read_ids(gaps):
    entity = 0
    for gap in gaps:
        for step in [1] * -gap if gap < 0 else [gap]:
            entity += step
            yield entity


def read_column(column, precision):
    if type(column) is list:
        return column
    width, number_type = column[0] >> 4, column[0] & 15
    numbers = [number for (number,) in struct.iter_unpack('<' + 'dfbBhHi'[number_type], column[1:])]
    if number_type >= 2:
        numbers = [number / (1 / precision) for number in numbers]
    return [numbers[i : i + width] for i in range(0, len(numbers), width)] if width else numbers


def apply_edit(holder, key, path, *change):
    for step in path:
        holder, key = holder[key], step
    if not change:
        del holder[key]
    elif len(change) == 1:
        holder[key] = change[0]
    else:
        start, count, items = change
        holder[key][start : start + count] = items
