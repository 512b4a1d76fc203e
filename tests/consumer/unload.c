/* A host that loads the library as a plug-in, uses its threads, and unloads it, over and over. */
#include "support/check.h"

#include <dlfcn.h>

#define FIND(library, name) ((__typeof__(&(name)))dlsym(library, #name))

static void square(void *squares, size_t index, size_t worker)
{
    (void)worker;
    ((size_t *)squares)[index] = index * index;
}

/* A thread that outlived its pool would still be spinning in code that has gone. */
static void the_library_unloads_once_its_pool_is_freed(void **path)
{
    for (int round = 0; round < 20; round++) {
        void *library = dlopen(*path, RTLD_NOW);
        assert_that(library, "%s", dlerror());
        cpgd_pool *pool;
        size_t squares[100] = {0};
        assert_int_equal(FIND(library, cpgd_pool_new)(0, &pool), CPGD_ERROR_ARGUMENT);
        assert_int_equal(FIND(library, cpgd_pool_new)(3, &pool), CPGD_OK);
        assert_int_equal(FIND(library, cpgd_pool_run)(pool, 100, square, squares), CPGD_OK);
        FIND(library, cpgd_pool_free)(pool);
        assert_int_equal(dlclose(library), 0);
        assert_null(dlopen(*path, RTLD_NOW | RTLD_NOLOAD));
        assert_int_equal(squares[99], 9801);
    }
}

int main(int count, char **arguments)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(the_library_unloads_once_its_pool_is_freed, arguments[count - 1]),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
