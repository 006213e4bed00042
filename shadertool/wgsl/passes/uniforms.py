"""Uniforms become members of structs, with the types that a uniform buffer can hold."""

from shadertool.glsl import nodes as n
from shadertool.glsl.check.model import BlockSymbol
from shadertool.glsl.dialects.types import FLOAT, VECTORS, Field, Type
from shadertool.glsl.nodes import Variable
from shadertool.rendering.module_interface import TARGET_HEIGHT, BufferMember
from shadertool.wgsl import facts, layout, tree
from shadertool.wgsl.stage_tree import StageTree
from shadertool.wgsl.words import unused

_ALIGNED = "@align(16) "


class UniformBuffer:
    """The plain uniforms of all stages, or one uniform block."""

    def __init__(self, struct: str, variable: str, original: str = "") -> None:
        self.struct = tree.Struct(tree.struct_type(struct, {}))
        self.resource = tree.Resource(tree.shared(variable, self.struct.type, "uniform"), original)
        self.declared = tree.struct_type(struct, {})  # as GLSL had it
        self.used: set[str] = set()
        self.height = ""  # the member that holds the height of the target

    def members(self) -> list[BufferMember]:
        stored = self.resource.variable.type
        declared = self.declared.array(stored.length) if stored.base == "array" else self.declared
        found = list(layout.members_of(stored, declared))
        for each in [] if self.resource.original else found:
            each.is_used = each.original.split(".")[0].split("[")[0] in self.used
            each.original = "" if each.original == self.height else each.original
        return found


def gather_uniforms(stages: list[StageTree]) -> dict[Variable, UniformBuffer]:
    gatherer = _Gatherer(stages)
    for stage in stages:
        gatherer.gather(stage)
    return gatherer.finish()


class _Gatherer:
    def __init__(self, stages: list[StageTree]) -> None:
        self._stages = stages
        self._buffers: dict[str, UniformBuffer] = {}  # by the name of the block
        self._places: dict[Variable, n.Expression] = {}
        self._structs: dict[str, Type] = {}  # what each of the author's structs is stored as
        self._twins: list[n.Statement] = []  # that have yet to be declared

    def gather(self, stage: StageTree) -> None:
        blocks = {each.at: each for each in stage.model.blocks if each.storage == "uniform"}
        items: list[n.Statement] = []
        for item in stage.items:
            variable, known = tree.declared(item), len(self._buffers)
            if variable and variable.storage == "uniform":
                self._plain(stage, item, variable)
            elif isinstance(item, n.InterfaceBlock) and item.type.at in blocks:
                self._block(stage, item, blocks[item.type.at])
            else:
                items.append(item)
            if len(self._buffers) > known:
                *_, buffer = self._buffers.values()
                items += [tree.placed(buffer.struct, item), buffer.resource]
            items += self._twins
            self._twins = []
        stage.items = items

    def finish(self) -> dict[Variable, UniformBuffer]:
        for stage in self._stages:
            tree.rewrite_outermost(stage.items, self._rewritten)
            for each in stage.items:
                if isinstance(each, tree.Struct) and each.type.name in self._structs:
                    if self._structs[each.type.name].name == each.type.name:
                        _align(each, is_nested=True)
        for buffer in self._buffers.values():
            _align(buffer.struct, is_nested=buffer.resource.variable.type.base == "array")
        return {each.resource.variable: each for each in self._buffers.values()}

    def _plain(self, stage: StageTree, item: n.Statement, variable: Variable) -> None:
        name, is_first = variable.name, "" not in self._buffers
        buffer = self._buffers.setdefault("", UniformBuffer("Uniforms", "uniforms"))
        if variable is stage.target_height:
            name = buffer.height = unused(TARGET_HEIGHT, buffer.declared.fields)
        if n.expressions_of(item):
            stage.notes.append(
                f"a uniform has no value of its own in WGSL, so set `{name}` yourself"
            )
        if name not in buffer.declared.fields or (variable.uses and name not in buffer.used):
            self._add(stage, buffer, name, variable)
            # What stands above the first one stays above the struct.
            above, beside = stage.remarks.take_around(
                item.last if is_first else item.first, item.last
            )
            if variable is stage.target_height:
                beside = "// in pixels, since WebGPU counts rows from the top"
            buffer.struct.notes[name] = tree.MemberNotes("", above, beside)
        buffer.used |= {name} if variable.uses or variable is stage.target_height else set()
        self._places[variable] = tree.member(tree.name_of(buffer.resource.variable), name)

    def _block(self, stage: StageTree, item: n.InterfaceBlock, block: BlockSymbol) -> None:
        name, instance = block.type.name, block.instance
        if name not in self._buffers:
            wanted = instance.name if instance else name[0].lower() + name[1:]
            buffer = self._buffers[name] = UniformBuffer(name, wanted, name)
            for key, field in block.type.fields.items():
                self._add(
                    stage, buffer, key, Variable(key, field.type, "uniform", None, block.at, 0)
                )
            for each in item.type.members or ():
                above, beside = stage.remarks.take_around(each.first, each.last)
                buffer.struct.notes[each.declarators[0].name] = tree.MemberNotes("", above, beside)
            if instance and instance.type.base == "array":
                buffer.resource.variable.type = buffer.struct.type.array(instance.type.length)
        whole = tree.name_of(self._buffers[name].resource.variable)
        for variable in block.variables:
            self._places[variable] = whole if instance else tree.member(whole, variable.name)

    def _add(self, stage: StageTree, buffer: UniformBuffer, name: str, variable: Variable) -> None:
        buffer.declared.fields[name] = Field(variable.type, None)
        buffer.struct.type.fields[name] = Field(self._stored(stage, variable, variable.type), None)

    def _stored(self, stage: StageTree, variable: Variable, type: Type) -> Type:
        """A bool is a u32, and each element of an array takes at least 16 bytes."""
        if type.base == "array":
            item = self._stored(stage, variable, type.item)
            if item.is_matrix and layout.stride_of(item) % 16:
                raise stage.refusal(variable.at, f"a uniform buffer cannot hold an array of {item}")
            is_padded = item.is_basic and item.scalars < 3
            return (VECTORS[item.base][4] if is_padded else item).array(type.length)
        if not type.fields:
            return VECTORS["uint"][type.length] if type.base == "bool" else type
        fields = {
            key: self._stored(stage, variable, each.type) for key, each in type.fields.items()
        }
        if all(fields[key] is each.type for key, each in type.fields.items()):
            self._structs[type.name] = type
            return type
        if type.name not in self._structs:
            twin = tree.Struct(tree.struct_type(f"{type.name}Uniform", fields))
            _align(twin, is_nested=True)
            self._structs[type.name] = twin.type
            self._twins.append(twin)
        return self._structs[type.name]

    def _rewritten(self, node: n.Expression) -> n.Expression:
        if stored := self._place(node):
            return _loaded(stored, node.type)
        return tree.with_operands(node, [*map(self._rewritten, n.operands(node))])

    def _place(self, node: n.Expression) -> n.Expression | None:
        """Where a uniform lies in its buffer, or an element or a field of one."""
        if node.variable:
            return self._places.get(node.variable)
        if not isinstance(node, (n.Member, n.Index)) or node.base.type.is_basic:
            return None
        if not (facts.root_of(node) and (base := self._place(node.base))):
            return None
        if isinstance(node, n.Member):
            return tree.member(base, node.name)
        index = n.Index(base, n.made("["), self._rewritten(node.index), n.made("]"))
        return tree.typed(index, base.type.item)


def _loaded(stored: n.Expression, type: Type) -> n.Expression:
    """The value, from the form in which it is stored."""
    if stored.type.name == type.name:
        return stored
    if type.is_basic:
        value = tree.components(stored, range(type.length))
        return tree.construct(type, [value]) if type.base == "bool" else value
    types = [each.type for each in type.fields.values()] or [type.item] * type.length
    return tree.construct(type, map(_loaded, tree.parts_of(stored), types))


def _align(struct: tree.Struct, is_nested: bool) -> None:
    """In a uniform buffer, a struct or an array has to start at a multiple of 16 bytes."""
    types = {name: field.type for name, field in struct.type.fields.items()}
    loose = [name for name, type in types.items() if _own_alignment(type) < 16]
    names = [name for name in loose if not types[name].is_basic]
    if is_nested and len(loose) == len(types):
        names.append(loose[0])
    for name in names:
        struct.notes[name] = struct.notes.get(name, tree.MemberNotes())._replace(
            attributes=_ALIGNED
        )


def _own_alignment(type: Type) -> int:
    """Without the attributes inside it, which naga does not count."""
    inner = [_own_alignment(each.type) for each in type.item.fields.values()]
    return max(inner) if inner else layout.alignment_of(type)


def declare_target_height(stage: StageTree) -> None:
    """gl_FragCoord needs it. It comes last, after the author's uniforms."""
    if (
        stage.stage == "fragment"
        and (place := stage.model.builtins.get("gl_FragCoord"))
        and place.uses
    ):
        stage.target_height = tree.shared(TARGET_HEIGHT, FLOAT, "uniform")
        uniforms = [
            at
            for at, each in enumerate(stage.items)
            if (v := tree.declared(each)) and v.storage == "uniform"
        ]
        at = uniforms[-1] + 1 if uniforms else stage.items.index(stage.main)
        stage.items.insert(at, tree.declare(stage.target_height))
