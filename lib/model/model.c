#include "model/model.h"

static cpgd_status check_table(const cpgd_model_ops *ops)
{
    REQUIRE(!ops->phi == !ops->grad_phi, "A model needs both `phi` and `grad_phi`, or neither.");
    REQUIRE(!ops->forward == !ops->adjoint,
            "A model needs both `forward` and `adjoint`, or neither.");
    REQUIRE(ops->phi || ops->forward,
            "A model needs `phi` and `grad_phi`, or `forward` and `adjoint`.");
    REQUIRE(ops->workspace_new || !(ops->select || ops->workspace_free),
            "A model with `select` or `workspace_free` needs `workspace_new`.");
    return CPGD_OK;
}

cpgd_status cpgd_model_custom(const cpgd_model_ops *ops, void *user, size_t coordinates,
                              size_t features, cpgd_model **out)
{
    REQUIRE_OUT(out);
    cpgd_model_ops table;
    TRY(COPY_TABLE(ops, table));
    TRY(check_table(&table));
    REQUIRE(coordinates >= 1 && coordinates <= MOST_COORDINATES,
            "`coordinates` is %zu; it must be from 1 to %d.", coordinates, MOST_COORDINATES);
    REQUIRE_COUNT(features);
    TRY(ALLOCATE(*out, 1));
    **out = (cpgd_model){1, table, user, coordinates, .features = features};
    return CPGD_OK;
}

cpgd_status cpgd__model_built_in(const cpgd_model_ops *ops, void *user, size_t coordinates,
                                 size_t features, cpgd_model **out)
{
    const cpgd_status status = cpgd_model_custom(ops, user, coordinates, features, out);
    if (status == CPGD_OK)
        (*out)->built_in = true;
    else if (ops->destroy)
        ops->destroy(user);
    return status;
}

void cpgd_model_free(cpgd_model *model)
{
    if (!model || !let_go(&model->references))
        return;
    if (model->ops.destroy)
        model->ops.destroy(model->user);
    free(model);
}

size_t cpgd_model_coordinates(const cpgd_model *model)
{
    return model ? model->coordinates : 0;
}

size_t cpgd_model_features(const cpgd_model *model)
{
    return model ? model->features : 0;
}
