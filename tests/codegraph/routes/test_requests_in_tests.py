"""Each test file below requests one route in its language's usual way, and only that route makes it likely."""

FILES = {
    "app.py": """
        from flask import Blueprint, Flask
        app, shop = Flask("app"), Blueprint("shop", "shop", url_prefix="/api")
        @shop.get("/carts/<int:id>")
        def cart(id): pass
        @shop.post("/orders")
        def order(): pass
        app.register_blueprint(shop)
    """,
    "tests/test_format.py": "def test_it(client, cart):\n    client.get('/api/carts/{}'.format(cart.id))",
    "tests/test_percent.py": "def test_it(client, cart):\n    url = '/api/carts/%d' % cart.id\n    client.get(url)",
    "tests/test_named.py": "def test_it(client):\n    client.get(url_for('shop.cart', id=1))",
    "tests/test_base.py": "def test_it(client, base):\n    client.get(f'{base}/carts/1')",
    "web/cart.test.ts": "it('works', async () => {\n  await request(app).get(`/api/carts/${id}`).expect(200);\n});",
    "go/cart_test.go": 'package a\nfunc TestIt(t *T) {\n\thttp.Get(fmt.Sprintf("%s/api/carts/%d", s.URL, 1))\n}',
    "java/CartTest.java": """
        class CartTest {
            static final String CARTS = "/api/carts/";
            String url() { return CARTS + id; }
            void works() { url = url(); mvc.perform(get(CARTS + "{id}", 1)); }
        }
    """,
    "dotnet/CartTests.cs": """
        class CartTests {
            string Carts => "api/carts";
            async Task Works() { await client.GetAsync($"{Carts}/{id}"); }
        }
    """,
    "tests/test_orders.py": "def test_it(client):\n    client.post('/api/orders')\n    client.post('/api/carts/1')",
}


def test_requests_are_recognised_in_every_language(serve):
    reply = serve(FILES).call("get_impact", symbols=["cart"]).data
    likely = reply["tests"][: reply["likelyTestCount"]]
    assert set(likely) == FILES.keys() - {"app.py", "tests/test_orders.py"}
    assert reply["tests"][len(likely) :] == ["tests/test_orders.py"]
