def test_spring(check_routes):
    files = {
        "src/main/resources/application.yml": """
            server:
              servlet:
                context-path: ${BASE:/shop}
            api.version: v1
        """,
        "src/main/java/shop/Paths.java": """
            package shop;
            public final class Paths {
                public static final String API = "/${api.version}";
                public static final String PETS = API + "/pets";
                public interface Ids { String ID = "{id:\\\\d+}"; }
            }
        """,
        "src/main/java/shop/web/Pets.java": """
            package shop.web;
            import static shop.Paths.PETS;
            import static org.springframework.web.bind.annotation.RequestMethod.PUT;
            import org.springframework.web.bind.annotation.*;
            import shop.Paths;
            @RestController
            @RequestMapping(path = PETS)
            class Pets extends Crud<Pet> implements PetsApi {
                private static final String PHOTOS = "photos/**";
                @GetMapping
                List<Pet> all() {}  // => GET /shop/v1/pets
                @GetMapping({Paths.Ids.ID, PHOTOS})
                Pet all(long id) {}  // => GET /shop/v1/pets/{id}, GET /shop/v1/pets/photos/{*}
                @RequestMapping(value = "/{id}", method = {PUT, RequestMethod.PATCH})
                void update() {}  // => PUT /shop/v1/pets/{id}, PATCH /shop/v1/pets/{id}
                @Override
                public void adopt(long id) {}  // => POST /shop/v1/pets/{id}/adopt
            }
            abstract class Crud<T> {
                @DeleteMapping("/{id}") void delete() {}  // => DELETE /shop/v1/pets/{id}
            }
            interface PetsApi {
                @PostMapping("/{id}/adopt") void adopt(long id);
            }
            @FeignClient("vets")
            interface Vets {
                @GetMapping("/vets") void vets();
            }
            @Controller @RequestMapping("/admin") @interface Admin {}
            @Admin class Home {
                @RequestMapping("home") String home() {}  // => ANY /shop/admin/home
            }
        """,
    }
    check_routes(files)
