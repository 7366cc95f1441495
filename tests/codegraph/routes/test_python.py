from seqthink_codegraph.routes import interpreter


def names(table):
    return {route.name for route in table.routes}


def test_django(check_routes):
    files = {
        "site_/__init__.py": "",
        "site_/settings.py": "ROOT_URLCONF = 'site_.urls'\nSHOP_URL = 'shop/'",
        "site_/urls.py": r"""
            from django.conf import settings
            from django.conf.urls.static import static
            from django.contrib import admin
            from django.contrib.auth.decorators import login_required
            from django.urls import include, path, re_path, register_converter
            from django.views.decorators.cache import cache_page
            from django.views.generic import TemplateView
            import shop.views
            from shop import views as pages
            from shop.views import *

            class Year:
                regex = "[0-9]{4}"

            register_converter(Year, "yyyy")
            reports = [path("<yyyy:year>/", pages.report, name="year")]
            urlpatterns = [
                path("admin/", admin.site.urls),
                path("accounts/", include("django.contrib.auth.urls")),
                path("about/", TemplateView.as_view(template_name="about.html")),
                path(settings.SHOP_URL, include("shop.urls", namespace="main")),
                path("reports/", include((reports, "reports"))),
                re_path(r"^archive/(?P<year>[0-9]{4})/(\d+)\.txt$", cache_page(60)(shop.views.archive)),
                path("mine/", view=login_required(Basket.as_view())),
                *[path(f"{kind}.xml", pages.feed) for kind in ("rss", "atom")],
            ] + static("media/")
            if settings.DEBUG:
                urlpatterns += [path("debug/", lambda request: None)]  # => ANY /debug/
                urlpatterns.append(path("%s/" % "old", pages.report))
        """,
        "shop/__init__.py": "",
        "shop/urls.py": """
            from django.urls import path
            from . import views
            app_name = "shop"
            urlpatterns = [
                path("", views.index, name="index"),
                path("<int:pk>-<slug:slug>/", views.Product.as_view(), name="product"),
            ]
        """,
        "shop/views.py": """
            from django.views import View, generic
            def index(request): pass  # => ANY /shop/
            def report(request): pass  # => ANY /reports/{year}/, ANY /old/
            def archive(request): pass  # => ANY /archive/{year}/{}.txt
            def feed(request): pass  # => ANY /rss.xml, ANY /atom.xml
            class Base(View):
                def get(self, request): pass  # => GET /mine/
            class Basket(Base):
                def post(self, request): pass  # => POST /mine/
            class Product(generic.DetailView):  # => ANY /shop/{pk}-{slug}/
                def post(self, request): pass  # => POST /shop/{pk}-{slug}/
        """,
    }
    assert names(check_routes(files)) == {"", "main:index", "main:product", "reports:year"}


def test_rest_framework(check_routes):
    files = {
        "urls.py": """
            from django.urls import include, path
            from rest_framework import routers
            from rest_framework_nested.routers import NestedSimpleRouter
            import views
            router = routers.DefaultRouter()
            router.register(r"users", views.Users)
            bare = routers.SimpleRouter(trailing_slash=False)
            bare.register("tags", viewset=views.Tags, basename="label")
            nested = NestedSimpleRouter(router, "users", lookup="user")
            nested.register("keys", views.Keys)
            urlpatterns = [
                path("api/", include(router.urls + nested.urls)),
                path("notes/", views.Notes.as_view()),
                path("latest/", views.Keys.as_view({"get": "list"})),
                path("ping/", views.ping),
            ]
            urlpatterns += bare.urls
        """,
        "views.py": """
            from rest_framework import generics, mixins, viewsets
            from rest_framework.decorators import action, api_view
            class Users(viewsets.ReadOnlyModelViewSet):  # => GET /api/users/{name}/
                queryset = User.objects.all()
                lookup_field = "name"
                def list(self, request): pass  # => GET /api/users/
                @action(detail=True, methods=["put"], url_path="pass-word")
                def password(self, request): pass  # => PUT /api/users/{name}/pass-word/
                @password.mapping.delete
                def forget(self, request): pass  # => DELETE /api/users/{name}/pass-word/
                @action(detail=False)
                def recent_ones(self, request): pass  # => GET /api/users/recent_ones/
            class Tags(mixins.UpdateModelMixin, viewsets.GenericViewSet):  # => PUT /tags/{pk}, PATCH /tags/{pk}
                pass
            class Keys(viewsets.ViewSet):
                def list(self, request): pass  # => GET /api/users/{user_pk}/keys/, GET /latest/
            class Notes(generics.ListCreateAPIView):  # => GET /notes/
                def create(self, request): pass  # => POST /notes/
            @api_view(["GET", "POST"])
            def ping(request): pass  # => GET /ping/, POST /ping/
        """,
    }
    assert {"user-list", "user-detail", "user-recent-ones", "label-detail"} < names(check_routes(files))


def test_fastapi(check_routes):
    files = {
        "app/__init__.py": "",
        "app/config.py": """
            import os
            from functools import lru_cache
            from pydantic import Field
            from pydantic_settings import BaseSettings
            class Settings(BaseSettings):
                api: str = Field(default="/api")
                admin = os.getenv("ADMIN", "/admin")
            @lru_cache
            def get_settings():
                return Settings()
        """,
        "app/main.py": """
            import fastapi
            from app.config import get_settings
            from app.routers import items, users
            def health(): pass  # => GET /health, HEAD /health
            def create_app():
                settings = get_settings()
                app = fastapi.FastAPI()
                for module in (items, users):
                    app.include_router(module.router, prefix=f"{settings.api}/v1")
                app.add_api_route("/health", health, methods=["GET", "HEAD"])
                admin = fastapi.FastAPI()
                @admin.websocket("/live")
                async def live(socket): pass  # => GET /admin/live
                app.mount(settings.admin, admin)
                return app
        """,
        "app/routers/items.py": """
            from fastapi import APIRouter
            class Timed(APIRouter): pass
            router = Timed(prefix="/items")
            @router.get("/")
            @router.api_route(path="/{rest:path}", methods=["PUT"])
            async def items(): pass  # => GET /api/v1/items/, PUT /api/v1/items/{rest}
        """,
        "app/routers/users.py": """
            from fastapi import APIRouter
            class Users:
                def __init__(self, prefix):
                    self.router = APIRouter(prefix=prefix)
                    self.router.add_api_route("", self.create, methods=["POST"])
                def create(self): pass  # => POST /api/v1/users
            router = Users("/users").router
        """,
    }
    check_routes(files)


def test_flask(check_routes):
    files = {
        "app/__init__.py": """
            from flask import Flask
            def create_app():
                app = Flask(__name__)
                register(app)
                return app
            def register(app):
                from app.auth import bp as auth
                from .blog import blog, Posts, about
                app.register_blueprint(auth, url_prefix="/auth")
                app.register_blueprint(blog)
                app.add_url_rule("/about", view_func=about)
                app.add_url_rule("/posts/<int:id>", view_func=Posts.as_view("posts"))
        """,
        "app/auth/__init__.py": """
            from flask import Blueprint
            bp = Blueprint("auth", __name__, url_prefix="/replaced")
            from app.auth import routes
        """,
        "app/auth/routes.py": """
            from . import bp
            @bp.route("/login", methods=("GET", "POST"))
            @limited
            def login(): pass  # => GET /auth/login, POST /auth/login
        """,
        "app/blog.py": """
            import flask
            from flask.views import MethodView
            blog = flask.Blueprint("blog", __name__, url_prefix="/blog/")
            drafts = flask.Blueprint("drafts", __name__, url_prefix="/drafts")
            blog.register_blueprint(drafts)
            @drafts.delete("/<path:name>", endpoint="drop")
            def delete(name): pass  # => DELETE /blog/drafts/{name}
            def about(): pass  # => GET /about
            class Posts(MethodView):
                def get(self, id): pass  # => GET /posts/{id}
                def patch(self, id): pass  # => PATCH /posts/{id}
        """,
    }
    assert {"auth:login", "blog:drafts:drop", "about"} < names(check_routes(files))


def test_flask_restful_and_restx(check_routes):
    files = {
        "app.py": """
            from flask import Blueprint, Flask
            import flask_restful
            from flask_restx import Api, Namespace, Resource
            app = Flask(__name__)
            old = flask_restful.Api(prefix="/v1")
            class Todo(flask_restful.Resource):
                def get(self, id): pass  # => GET /v1/todos/{id}, GET /v1/items/{id}
            old.add_resource(Todo, "/todos/<id>", "/items/<id>")
            old.init_app(app)
            blueprint = Blueprint("api", __name__, url_prefix="/v2")
            api = Api(blueprint)
            cats, dogs = Namespace("cats"), Namespace("dogs", path="/hounds")
            birds = api.namespace("birds")
            @cats.route("/<id>")
            class Cat(Resource):
                def put(self, id): pass  # => PUT /v2/felines/{id}
            @dogs.route("/")
            @birds.route("/")
            class Pet(Resource):
                def post(self): pass  # => POST /v2/hounds/, POST /v2/birds/
            api.add_namespace(cats, path="/felines")
            api.add_namespace(dogs)
            app.register_blueprint(blueprint)
        """
    }
    check_routes(files)


def test_a_projects_own_helpers_are_followed(check_routes):
    files = {
        "helpers.py": """
            from fastapi import APIRouter
            from flask_restful import Api
            class Scoped(Api):
                def add_scoped(self, resource, *paths, **options):
                    self.add_resource(resource, *["/org{}".format(path) for path in paths], **options)
            class Admin(APIRouter):
                def __init__(self, **options):
                    super().__init__(prefix="/admin", **options)
            def expose(app, path, function):
                def guarded():
                    return function()
                app.add_api_route(path, guarded)
        """,
        "app.py": """
            from fastapi import FastAPI
            from helpers import Admin, Scoped
            class Todo:
                def put(self): pass  # => PUT /org/a, PUT /org/b
            Scoped().add_scoped(Todo, "/a", "/b", endpoint="todo")
            app, router = FastAPI(), Admin()
            class Users:
                @property
                def prefix(self):
                    return "/v1"
                @router.delete("/users")
                def drop(self): pass  # => DELETE /v1/admin/users
            app.include_router(router, prefix=Users().prefix)
        """,
        "plain.py": """
            from app import app
            from helpers import expose
            def ping(): pass  # => GET /ping
            def set_up():
                expose(app, "/ping", ping)
        """,
    }
    assert "todo" in names(check_routes(files))


def test_what_is_computed_at_run_time_is_a_gap(check_routes):
    files = {
        "app.py": """
            import os
            from importlib import import_module
            from flask import Blueprint, Flask
            app = Flask(__name__)
            loose = Blueprint("loose", __name__)
            @loose.route("/lost")
            def lost(): pass  # => GET /lost
            @app.route(os.environ["HOOK"])
            def hook(): pass
            @app.route(f"/a/{secret()}/b")
            def hidden(): pass  # => GET /a/{?}/b
            for module in plugins():
                app.register_blueprint(module.bp)
                app.add_url_rule("/plugin", view_func=module.view)
        """,
        "test_app.py": "from app import app\n@app.route('/only-in-tests')\ndef extra(): pass",
    }
    check_routes(files, gaps=["app.py:5", "app.py:8", "app.py:10", "app.py:13", "app.py:14"])


def test_circles_end(check_routes):
    files = {
        "a.py": """
            from fastapi import APIRouter, FastAPI
            from b import prefix, Base
            app, router = FastAPI(), APIRouter()
            class Looped(Base): pass
            def again(router):
                router.include_router(router, prefix=Looped().name)
                again(router)
            again(router)
            app.include_router(router, prefix=prefix)
            @router.get("/a")
            def a(): pass  # => GET /a
        """,
        "b.py": "from a import prefix, Looped\nclass Base(Looped): pass",
    }
    check_routes(files, gaps=["a.py:9"])


def test_prefixes_are_worked_out_as_python_would(check_routes):
    files = {
        "config.py": "class Config:\n    API_ROOT = '/configured'",
        "app.py": r"""
            import enum, posixpath
            from flask import Flask
            from flask.views import View
            app = Flask(__name__)
            class Version(enum.Enum):
                ONE = "v1"
            NAMES = {"key": "/keyed"}
            PATHS = [
                "/{name}".format(name="named"),
                posixpath.join("/joined", str(2)),
                "/stripped//".rstrip("/"),
                "/" + Version.ONE.value,
                "/yes" if app.debug else "/no",
                app.config["API_ROOT"],
            ]
            PATHS.extend([NAMES["key"]])
            def a(): pass  # => GET /named, GET /joined/2, GET /stripped, GET /v1, GET /yes, GET /configured, GET /keyed
            for path in PATHS:
                app.add_url_rule(path, None, a)
            class Page(View):
                def dispatch_request(self): pass  # => ANY /keyed/page
            for name, path in NAMES.items():
                app.add_url_rule(path + "/page", view_func=Page.as_view(name))
        """,
    }
    check_routes(files)


def test_django_without_settings_and_with_languages(check_routes):
    files = {
        "urls.py": """
            from django.conf.urls.i18n import i18n_patterns
            from django.contrib.syndication.views import Feed
            from django.urls import include, path
            from rest_framework.routers import SimpleRouter
            from rest_framework.urlpatterns import format_suffix_patterns
            def about(request): pass  # => ANY /about/
            class Latest(Feed): pass  # => ANY /feed/
            router = SimpleRouter()
            router.register("found", load("Things"))
            urlpatterns = format_suffix_patterns([path("feed/", Latest()), *discovered()])
            urlpatterns += i18n_patterns(path("about/", about))
        """
    }
    table = check_routes(files, gaps=["urls.py:9", "urls.py:10", "urls.py:11"])
    assert [route.pattern.is_open for route in table.routes] == [False, True]


def test_code_that_never_ends_is_a_gap(check_routes, monkeypatch):
    monkeypatch.setattr(interpreter, "_MOST_STEPS", 500)
    loops = "for a in ten:\n for b in ten:\n  for c in ten: f(a, b, c)"
    check_routes({"a.py": f"from flask import Flask\napp = Flask('a')\nten = {list(range(10))}\n{loops}"}, ["a.py:1"])
