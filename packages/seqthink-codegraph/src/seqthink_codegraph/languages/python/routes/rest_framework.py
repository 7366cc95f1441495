"""Class-based views, of Django and of its REST framework, and the routers of the REST framework."""

from collections.abc import Iterator, Mapping

from seqthink_codegraph.routes import code, objects, patterns
from seqthink_codegraph.routes.annotations import annotated_methods, annotations_of
from seqthink_codegraph.routes.framework import Framework, FunctionRule
from seqthink_codegraph.routes.handlers import Served, handler_of, served_by
from seqthink_codegraph.routes.interpreter import Interpreter
from seqthink_codegraph.routes.model import HTTP_METHODS, Handler, Place
from seqthink_codegraph.routes.rules import UNKNOWN_HANDLER, is_foreign, methods_in
from seqthink_codegraph.routes.strings import text_of
from seqthink_codegraph.routes.values import Closure, Entry, Invocation, Object, Router, Type, Unknown, Value, settled

_LIST_ACTIONS = {"GET": "list", "POST": "create"}
_DETAIL_ACTIONS = {"GET": "retrieve", "PUT": "update", "PATCH": "partial_update", "DELETE": "destroy"}
_BARE_VIEWS = ("View", "APIView", "GenericAPIView", "ViewSet", "GenericViewSet")
_TAIL = "tail"


def methods_of_function(run: Interpreter, served: Served | None) -> list[str]:
    """Those that `@api_view` allows. Empty, which means any, for a plain Django view."""
    decorators = annotations_of(run, served, "api_view") if isinstance(served, Closure) else []
    if not decorators:
        return []
    return methods_in(run, decorators[0].argument(0, "http_method_names")) or ["GET"]


def entries_of_view(run: Interpreter, view: Type, registered: Value, path: str, place: Place) -> list[Entry]:
    """One for each HTTP method that a class serves. What it inherits from a dependency leads to the class itself."""
    actions = _given_actions(run, registered) or _actions_of_generic_view(run, view)
    entries = []
    for verb in HTTP_METHODS:
        handler = _method(run, view, verb.lower()) or _method(run, view, actions.get(verb, ""))
        if handler or verb in actions:
            entries.append(Entry(path, handler or handler_of(view), place, [verb], view=handler_of(view)))
    bases = [base.last_name for base in objects.foreign_bases(run, view)]
    inherits_verbs = any(name.endswith("View") and name not in _BARE_VIEWS for name in bases)
    if not entries or (inherits_verbs and not actions):
        entries.append(Entry(path, handler_of(view), place, view=handler_of(view)))
    return entries


def _given_actions(run: Interpreter, registered: Value) -> dict[str, str]:
    """`ViewSet.as_view({"get": "list"})`"""
    call = settled(registered)
    actions = settled(call.argument(0, "actions") or Unknown()) if isinstance(call, Invocation) else None
    if not isinstance(actions, Object):
        return {}
    return {verb.upper(): text_of(run, action) for verb, action in actions.fields.items()}


def _actions_of_generic_view(run: Interpreter, view: Type) -> dict[str, str]:
    """A generic view is named after its actions, as `ListCreateAPIView` is."""
    names = " ".join(base.last_name for base in objects.foreign_bases(run, view) if base.name.endswith("APIView"))
    pairs = (*_LIST_ACTIONS.items(), *_DETAIL_ACTIONS.items())
    return {verb: action for verb, action in pairs if _word_for(action) in names}


def _word_for(action: str) -> str:
    """The word in the name of a base class that provides an action."""
    return action.removeprefix("partial_").title()


def _inherits(run: Interpreter, viewset: Type, action: str) -> bool:
    for base in objects.foreign_bases(run, viewset):
        if base.last_name.endswith("ReadOnlyModelViewSet"):
            if action in ("list", "retrieve"):
                return True
        elif base.last_name.endswith(("ModelViewSet", f"{_word_for(action)}ModelMixin")):
            return True
    return False


def _method(run: Interpreter, view: Type, name: str) -> Handler | None:
    method = objects.own_member(run, view, name)
    return handler_of(method) if isinstance(method, Closure) else None


def _new_router(run: Interpreter, framework: Framework, call: Invocation) -> Router:
    router = run.new_router(framework, call.place)
    slash = call.argument(None, "trailing_slash")
    router.options["urls"] = [router]
    router.options[_TAIL] = "" if isinstance(slash, Unknown) and slash.name == "False" else "/"
    return router


def _new_nested_router(run: Interpreter, framework: Framework, call: Invocation) -> Router:
    """`NestedSimpleRouter(parent, "domains", lookup="domain")`, of drf-nested-routers."""
    router = _new_router(run, framework, call)
    parent = settled(call.argument(0, "parent_router") or Unknown())
    above = parent.prefix if isinstance(parent, Router) else ""
    lookup = text_of(run, call.argument(None, "lookup")) or "parent"
    router.prefix = f"{above}{text_of(run, call.argument(1, 'parent_prefix'))}/<{lookup}_pk>/"
    return router


def register(run: Interpreter, router: Router, call: Invocation) -> Value:
    """`router.register("users", UserViewSet)`"""
    given = call.argument(1, "viewset") or Unknown()
    viewset = served_by(run, given)
    if not isinstance(viewset, Type):
        if not is_foreign(given):
            run.add_gap(call.place, UNKNOWN_HANDLER)
        return Unknown()
    prefix = text_of(run, call.argument(0, "prefix"))
    base_name = text_of(run, call.argument(2, "basename", "base_name")) or _default_name(run, viewset)
    for segment, verb, handler, name in _routes_of_viewset(run, viewset):
        path = "/".join(filter(None, (prefix, segment)))
        tail = text_of(run, router.options.get(_TAIL)) if path else ""
        entry = Entry(path + tail, handler, call.place, [verb], f"{base_name}-{name}", handler_of(viewset))
        entry.syntax = patterns.regex
        run.add(router, entry)
    return Unknown()


def _routes_of_viewset(run: Interpreter, viewset: Type) -> Iterator[tuple[str, str, Handler, str]]:
    """Each route's path after the prefix, its method, its handler and the end of its name, in the router's order."""
    lookup = _attribute(run, viewset, "lookup_url_kwarg") or _attribute(run, viewset, "lookup_field") or "pk"
    detail = f"(?P<{lookup}>{_attribute(run, viewset, 'lookup_value_regex') or '[^/.]+'})"
    for segment, actions, name in (("", _LIST_ACTIONS, "list"), (detail, _DETAIL_ACTIONS, "detail")):
        for verb, handler in _standard_actions(run, viewset, actions):
            yield segment, verb, handler, name
        for method, decorators in annotated_methods(run, viewset, ["action"]):
            for action in decorators:
                is_detail = getattr(action.argument(1, "detail"), "name", "") == "True"
                if is_detail != bool(segment):
                    continue
                own_name = method.function.name
                path = "/".join(filter(None, (segment, text_of(run, action.argument(None, "url_path")) or own_name)))
                url_name = text_of(run, action.argument(None, "url_name")) or own_name.replace("_", "-")
                for verb in methods_in(run, action.argument(0, "methods")) or ["GET"]:
                    yield path, verb, handler_of(method), url_name
                for verb, mapped in _mapped_to(run, viewset, own_name):
                    yield path, verb, mapped, url_name


def _standard_actions(run: Interpreter, viewset: Type, actions: Mapping[str, str]) -> Iterator[tuple[str, Handler]]:
    for verb, action in actions.items():
        handler = _method(run, viewset, action)
        if handler or _inherits(run, viewset, action):
            yield verb, handler or handler_of(viewset)


def _mapped_to(run: Interpreter, viewset: Type, action: str) -> Iterator[tuple[str, Handler]]:
    """The methods that `@action.mapping.delete` and its kin add to an action's path."""
    mapping = code.Member(code.Name(action), "mapping")
    for method in objects.methods_of(run, viewset):
        for decorator in method.function.decorators:
            if isinstance(decorator, code.Member) and decorator.owner == mapping:
                yield decorator.name.upper(), handler_of(method)


def _attribute(run: Interpreter, viewset: Type, name: str) -> str:
    return text_of(run, objects.own_member(run, viewset, name))


def _default_name(run: Interpreter, viewset: Type) -> str:
    """The model's name, from `queryset = User.objects.all()`."""
    declared = viewset.definition.fields.get("queryset")
    node = declared.value if declared else code.SKIPPED
    while isinstance(node, code.Call | code.Member):
        if isinstance(node, code.Member) and node.name == "objects":
            return getattr(node.owner, "name", "").lower()
        node = node.function if isinstance(node, code.Call) else node.owner
    return viewset.definition.name.removesuffix("ViewSet").lower()


ROUTERS: dict[str, FunctionRule] = {
    "rest_framework.SimpleRouter": _new_router,
    "rest_framework.DefaultRouter": _new_router,
    "rest_framework_nested.SimpleRouter": _new_router,
    "rest_framework_nested.DefaultRouter": _new_router,
    "rest_framework_nested.NestedSimpleRouter": _new_nested_router,
    "rest_framework_nested.NestedDefaultRouter": _new_nested_router,
}
