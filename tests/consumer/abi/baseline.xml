<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libcpgd.so.1'>
  <elf-function-symbols>
    <elf-symbol name='cpgd_add_background' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_add_offsets' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_add_trend' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_amplitude_size' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_birth' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_birth_random' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_bounded_lipschitz_distance' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_camera_mask_defects' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_camera_read_variance' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_check_loss' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_check_manifold' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_check_model' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_check_problem' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_cone_distance' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_count' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_get' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_new' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_prune' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_refit' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_set_false_alarms' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_set_merge_radii' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_set_noise' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_set_times' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_shared' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_size' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_solve' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_estimate_with_background' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_explanation' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_fine_tune' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_first_variation' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_function_job' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_function_minimum' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_function_solver' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_gap' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_get_amplitudes' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_get_coefficients' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_get_fit' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_get_multipliers' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_get_particles' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_get_traffic' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_image_copy_learning' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_image_job' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_image_job_with_blur' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_image_learn' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_image_set_map' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_image_set_pixels' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_column_count' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_column_name' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_free' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_gap' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_get' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_row_count' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_run' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_set' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_size' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_solver' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_job_summary' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_lambda' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_lambda_for_noise' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_largest_lambda' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_last_error' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_learner_choose_lambda' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_learner_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_learner_job' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_learner_new' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_learner_path' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_learner_path_length' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_learner_predictor' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_learner_solver' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_learner_with_classes' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_least_curvatures' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_least_interaction' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_local_expansion' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_local_moments' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_custom' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_linear' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_log_likelihood' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_logistic' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_poisson' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_softmax' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_squared' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_weighted' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_axes' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_box' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_coordinates' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_custom' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_dimension' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_product' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_signed' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_signed_axes' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_sinusoid' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_sphere' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_torus' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_manifold_torus_periods' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_merge' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_binomial' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_gaussian' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_job' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_join' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_locations' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_log_likelihood' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_parts' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_points' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_poisson' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_poisson_exposed' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_posterior' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_mixture_solver' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_bead' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_complex_sinusoid' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_coordinates' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_custom' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_dirichlet' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_features' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_fibre' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_forward' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_gaussian' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_local' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_network' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_separable' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_sinusoid' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_tabulated' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_zonal' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_objective' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_outcome_name' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_particle_count' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_custom' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_new' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_run' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_workers' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_predict' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_predictor_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_predictor_get' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_predictor_new' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_predictor_outputs' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_predictor_units' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_predictor_with_classes' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_prune' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_resample' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_amplitudes' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_batch_size' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_cache_limit' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_constraints' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_flow_tolerance' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_lambda' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_loss' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_misfit_bound' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_particles' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_pool' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_progress' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_proof' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_ranks' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_retraction' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_seed' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_step_limit' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_stop' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_terms' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_time_limit' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_tolerance' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_set_total_mass' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_sinusoid_epoch' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_slackness' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_solve' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_solve_path' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_solver_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_solver_new' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_solver_with_amplitudes' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_coefficients' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_estimate' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_fit' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_job' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_lines' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_new' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_new_general' version='CPGD_1.1' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_property' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_solver' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_spectrum_variation' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_squared_gradient_norm' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_start_grid' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_start_low_discrepancy' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_start_random' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_adaptive' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_additive' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_conic' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_delayed' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_flow' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_frank_wolfe' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_mirror' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_sliding' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_stochastic' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_step_two_phase' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_suggest_steps' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_term_count' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_version' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_wfr_distance' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
  </elf-function-symbols>
  <abi-instr address-size='64' path='error.c' language='LANG_C11'>
    <type-decl name='char' size-in-bits='8' id='a84c031d' />
    <qualified-type-def type-id='a84c031d' const='yes' id='9b45d938' />
    <pointer-type-def type-id='9b45d938' size-in-bits='64' id='80f4b756' />
    <function-decl name='cpgd_last_error' mangled-name='cpgd_last_error' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_last_error@@CPGD_1.0'>
      <return type-id='80f4b756' />
    </function-decl>
    <function-decl name='cpgd_version' mangled-name='cpgd_version' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_version@@CPGD_1.0'>
      <return type-id='80f4b756' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='pool.c' language='LANG_C11'>
    <enum-decl name='cpgd_status' id='346f0977'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_OK' value='0' />
      <enumerator name='CPGD_ERROR_ARGUMENT' value='1' />
      <enumerator name='CPGD_ERROR_MEMORY' value='2' />
      <enumerator name='CPGD_ERROR_CALLBACK' value='3' />
      <enumerator name='CPGD_ERROR_NUMERIC' value='4' />
      <enumerator name='CPGD_ERROR_STATE' value='5' />
    </enum-decl>
    <typedef-decl name='cpgd_pool' type-id='8bf79f6c' id='8baf2bcf' />
    <typedef-decl name='cpgd_status' type-id='346f0977' id='da325a9b' />
    <typedef-decl name='cpgd_task' type-id='8052541e' id='6d854398' />
    <typedef-decl name='size_t' type-id='f0981eeb' id='b59d7dce' />
    <type-decl name='unnamed-enum-underlying-type-32' is-anonymous='yes' size-in-bits='32' alignment-in-bits='32' id='9cac1fee' />
    <type-decl name='unsigned long int' size-in-bits='64' id='f0981eeb' />
    <qualified-type-def type-id='8baf2bcf' const='yes' id='2bc3d55f' />
    <pointer-type-def type-id='2bc3d55f' size-in-bits='64' id='5a49072f' />
    <pointer-type-def type-id='8baf2bcf' size-in-bits='64' id='4c63bdfa' />
    <pointer-type-def type-id='4c63bdfa' size-in-bits='64' id='1103ce70' />
    <pointer-type-def type-id='609191f2' size-in-bits='64' id='76794904' />
    <pointer-type-def type-id='7c5064e4' size-in-bits='64' id='8052541e' />
    <pointer-type-def type-id='550a35bd' size-in-bits='64' id='5ca57221' />
    <pointer-type-def type-id='48b5725f' size-in-bits='64' id='eaa32e2f' />
    <type-decl name='void' id='48b5725f' />
    <class-decl name='cpgd_pool' is-struct='yes' visibility='default' id='8bf79f6c' is-declaration-only='yes' />
    <function-decl name='cpgd_pool_run' mangled-name='cpgd_pool_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_pool_run@@CPGD_1.0'>
      <parameter type-id='4c63bdfa' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='6d854398' />
      <parameter type-id='eaa32e2f' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_pool_new' mangled-name='cpgd_pool_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_pool_new@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='1103ce70' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_pool_custom' mangled-name='cpgd_pool_custom' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_pool_custom@@CPGD_1.0'>
      <parameter type-id='5ca57221' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='1103ce70' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_pool_free' mangled-name='cpgd_pool_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_pool_free@@CPGD_1.0'>
      <parameter type-id='4c63bdfa' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_pool_workers' mangled-name='cpgd_pool_workers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_pool_workers@@CPGD_1.0'>
      <parameter type-id='5a49072f' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-type size-in-bits='64' id='609191f2'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <return type-id='48b5725f' />
    </function-type>
    <function-type size-in-bits='64' id='7c5064e4'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <return type-id='48b5725f' />
    </function-type>
    <function-type size-in-bits='64' id='550a35bd'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='76794904' />
      <parameter type-id='eaa32e2f' />
      <return type-id='48b5725f' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='check.c' language='LANG_C11'>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3421' is-declaration-only='yes' />
    <function-decl name='cpgd_check_problem' mangled-name='cpgd_check_problem' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_check_problem@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='loss.c' language='LANG_C11'>
    <function-decl name='cpgd_check_loss' mangled-name='cpgd_check_loss' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_check_loss@@CPGD_1.0'>
      <parameter type-id='6c72b0a1' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='manifold.c' language='LANG_C11'>
    <function-decl name='cpgd_check_manifold' mangled-name='cpgd_check_manifold' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_check_manifold@@CPGD_1.0'>
      <parameter type-id='5a515d44' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='model.c' language='LANG_C11'>
    <function-decl name='cpgd_check_model' mangled-name='cpgd_check_model' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_check_model@@CPGD_1.0'>
      <parameter type-id='5a515d44' />
      <parameter type-id='0c1e7513' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='operator.c' language='LANG_C11'>
    <class-decl name='lifting' is-struct='yes' visibility='default' id='a45fc4d4' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='blur' is-struct='yes' visibility='default' id='fa19eb10' is-declaration-only='yes' />
    <function-decl name='cpgd_model_forward' mangled-name='cpgd_model_forward' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_forward@@CPGD_1.0'>
      <parameter type-id='0c1e7513' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='aacc37f8'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='000fbaf5' />
      <return type-id='da325a9b' />
    </function-type>
    <function-type size-in-bits='64' id='cf0008cd'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='6ee56592' />
      <return type-id='da325a9b' />
    </function-type>
    <function-type size-in-bits='64' id='17b148d1'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-type>
    <function-type size-in-bits='64' id='f602a39a'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='c894953d' />
      <parameter type-id='3592222c' />
      <return type-id='95e97e5e' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='answer.c' language='LANG_C11'>
    <enum-decl name='cpgd_estimate_part' id='7a2cb035'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_ESTIMATE_POINTS' value='0' />
      <enumerator name='CPGD_ESTIMATE_MASSES' value='1' />
      <enumerator name='CPGD_ESTIMATE_POINT_ERRORS' value='2' />
      <enumerator name='CPGD_ESTIMATE_MASS_ERRORS' value='3' />
      <enumerator name='CPGD_ESTIMATE_COVARIANCES' value='4' />
      <enumerator name='CPGD_ESTIMATE_SCORES' value='5' />
      <enumerator name='CPGD_ESTIMATE_COEFFICIENTS' value='6' />
      <enumerator name='CPGD_ESTIMATE_COEFFICIENT_ERRORS' value='7' />
      <enumerator name='CPGD_ESTIMATE_FIT' value='8' />
      <enumerator name='CPGD_ESTIMATE_NOISE' value='9' />
      <enumerator name='CPGD_ESTIMATE_THRESHOLD' value='10' />
      <enumerator name='CPGD_ESTIMATE_RIVALS' value='11' />
      <enumerator name='CPGD_ESTIMATE_MISFITS' value='12' />
      <enumerator name='CPGD_ESTIMATE_AMPLITUDES' value='13' />
      <enumerator name='CPGD_ESTIMATE_AMPLITUDE_ERRORS' value='14' />
    </enum-decl>
    <typedef-decl name='cpgd_estimate' type-id='dda2c698' id='3d692673' />
    <typedef-decl name='cpgd_estimate_part' type-id='7a2cb035' id='bfbf7ec1' />
    <qualified-type-def type-id='3d692673' const='yes' id='01245083' />
    <pointer-type-def type-id='01245083' size-in-bits='64' id='752afa0b' />
    <function-decl name='cpgd_estimate_size' mangled-name='cpgd_estimate_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_size@@CPGD_1.0'>
      <parameter type-id='752afa0b' />
      <parameter type-id='bfbf7ec1' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_estimate_get' mangled-name='cpgd_estimate_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_get@@CPGD_1.0'>
      <parameter type-id='752afa0b' />
      <parameter type-id='bfbf7ec1' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <class-decl name='cpgd_estimate' is-struct='yes' visibility='default' id='dda2c698' is-declaration-only='yes' />
  </abi-instr>
  <abi-instr address-size='64' path='background.c' language='LANG_C11'>
    <pointer-type-def type-id='3d692673' size-in-bits='64' id='a0c3f0ce' />
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3422' is-declaration-only='yes' />
    <function-decl name='cpgd_estimate_with_background' mangled-name='cpgd_estimate_with_background' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_with_background@@CPGD_1.0'>
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='7408d286' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='estimate.c' language='LANG_C11'>
    <pointer-type-def type-id='a0c3f0ce' size-in-bits='64' id='f87436ec' />
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3423' is-declaration-only='yes' />
    <function-decl name='cpgd_estimate_new' mangled-name='cpgd_estimate_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_new@@CPGD_1.0'>
      <parameter type-id='f87436ec' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_estimate_free' mangled-name='cpgd_estimate_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_free@@CPGD_1.0'>
      <parameter type-id='a0c3f0ce' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_estimate_set_noise' mangled-name='cpgd_estimate_set_noise' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_set_noise@@CPGD_1.0'>
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_estimate_set_false_alarms' mangled-name='cpgd_estimate_set_false_alarms' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_set_false_alarms@@CPGD_1.0'>
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_estimate_set_merge_radii' mangled-name='cpgd_estimate_set_merge_radii' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_set_merge_radii@@CPGD_1.0'>
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_estimate_set_times' mangled-name='cpgd_estimate_set_times' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_set_times@@CPGD_1.1'>
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='ee21e71c' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_estimate_prune' mangled-name='cpgd_estimate_prune' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_prune@@CPGD_1.0'>
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='411a86a9' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_estimate_refit' mangled-name='cpgd_estimate_refit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_refit@@CPGD_1.0'>
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='411a86a9' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='field.c' language='LANG_C11'>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3424' is-declaration-only='yes' />
    <function-decl name='cpgd_lambda_for_noise' mangled-name='cpgd_lambda_for_noise' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_lambda_for_noise@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lambda.c' language='LANG_C11'>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3425' is-declaration-only='yes' />
    <function-decl name='cpgd_estimate_solve' mangled-name='cpgd_estimate_solve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_solve@@CPGD_1.0'>
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='411a86a9' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='pixels.c' language='LANG_C11'>
    <function-decl name='cpgd_camera_mask_defects' mangled-name='cpgd_camera_mask_defects' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_camera_mask_defects@@CPGD_1.0'>
      <parameter type-id='0c1e7513' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='7408d286' />
      <parameter type-id='78c01427' />
      <parameter type-id='78c01427' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_camera_read_variance' mangled-name='cpgd_camera_read_variance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_camera_read_variance@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='shared.c' language='LANG_C11'>
    <typedef-decl name='cpgd_model_maker' type-id='6f41b0e5' id='d26b5819' />
    <pointer-type-def type-id='61472929' size-in-bits='64' id='6f41b0e5' />
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3426' is-declaration-only='yes' />
    <function-decl name='cpgd_estimate_shared' mangled-name='cpgd_estimate_shared' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_estimate_shared@@CPGD_1.1'>
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='411a86a9' />
      <parameter type-id='d26b5819' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='61472929'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='4cf288bb' />
      <return type-id='95e97e5e' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='terms.c' language='LANG_C11'>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3427' is-declaration-only='yes' />
    <function-decl name='cpgd_add_background' mangled-name='cpgd_add_background' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_add_background@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_add_offsets' mangled-name='cpgd_add_offsets' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_add_offsets@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_add_trend' mangled-name='cpgd_add_trend' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_add_trend@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='function.c' language='LANG_C11'>
    <class-decl name='cpgd_function_ops' size-in-bits='256' is-struct='yes' visibility='default' id='e776c829'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='destroy' type-id='b7f9d8e6' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='evaluate' type-id='2de4101b' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default' />
      </data-member>
    </class-decl>
    <typedef-decl name='cpgd_function_ops' type-id='e776c829' id='d946da36' />
    <qualified-type-def type-id='d946da36' const='yes' id='67c95506' />
    <pointer-type-def type-id='67c95506' size-in-bits='64' id='8df11444' />
    <pointer-type-def type-id='68780c41' size-in-bits='64' id='dffb8c71' />
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3428' is-declaration-only='yes' />
    <function-decl name='cpgd_function_solver' mangled-name='cpgd_function_solver' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_function_solver@@CPGD_1.0'>
      <parameter type-id='8df11444' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='5a515d44' />
      <parameter type-id='ffc1c039' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_function_minimum' mangled-name='cpgd_function_minimum' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_function_minimum@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_function_job' mangled-name='cpgd_function_job' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_function_job@@CPGD_1.1'>
      <parameter type-id='8df11444' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='5a515d44' />
      <parameter type-id='dffb8c71' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='2472f85f'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f' />
      <return type-id='48b5725f' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='job.c' language='LANG_C11'>
    <typedef-decl name='cpgd_frame_reader' type-id='5d917ca2' id='71688a30' />
    <function-decl name='cpgd_image_job' mangled-name='cpgd_image_job' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_image_job@@CPGD_1.1'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a6370261' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='95e97e5e' />
      <parameter type-id='dffb8c71' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_image_job_with_blur' mangled-name='cpgd_image_job_with_blur' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_image_job_with_blur@@CPGD_1.1'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a6370261' />
      <parameter type-id='0c1e7513' />
      <parameter type-id='95e97e5e' />
      <parameter type-id='dffb8c71' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_image_set_pixels' mangled-name='cpgd_image_set_pixels' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_image_set_pixels@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_image_set_map' mangled-name='cpgd_image_set_map' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_image_set_map@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <parameter type-id='519a6ebf' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_image_learn' mangled-name='cpgd_image_learn' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_image_learn@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='71688a30' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_image_copy_learning' mangled-name='cpgd_image_copy_learning' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_image_copy_learning@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <parameter type-id='d72bac3e' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='0cbdade0'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='job.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='a84c031d' size-in-bits='256' id='16dc656a'>
      <subrange length='32' type-id='f0981eeb' id='ae5bde82' />
    </array-type-def>
    <array-type-def dimensions='1' type-id='a0eb0f08' size-in-bits='832' id='dad27bb4'>
      <subrange length='13' type-id='f0981eeb' id='487fded1' />
    </array-type-def>
    <array-type-def dimensions='1' type-id='a0eb0f08' size-in-bits='1280' id='257f265a'>
      <subrange length='20' type-id='f0981eeb' id='fdca39cf' />
    </array-type-def>
    <enum-decl name='cpgd_answer_part' id='d38a582d'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_ANSWER_ROWS' value='0' />
      <enumerator name='CPGD_ANSWER_FIT' value='1' />
      <enumerator name='CPGD_ANSWER_DATA' value='2' />
      <enumerator name='CPGD_ANSWER_COEFFICIENTS' value='3' />
      <enumerator name='CPGD_ANSWER_COEFFICIENT_ERRORS' value='4' />
      <enumerator name='CPGD_ANSWER_BACKGROUND' value='5' />
      <enumerator name='CPGD_ANSWER_SCORES' value='6' />
      <enumerator name='CPGD_ANSWER_PERIODOGRAM' value='7' />
    </enum-decl>
    <enum-decl name='cpgd_summary' id='ca087efb'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_SUMMARY_OBJECTIVE' value='0' />
      <enumerator name='CPGD_SUMMARY_LAMBDA' value='1' />
      <enumerator name='CPGD_SUMMARY_NOISE' value='2' />
      <enumerator name='CPGD_SUMMARY_THRESHOLD' value='3' />
      <enumerator name='CPGD_SUMMARY_READ_NOISE' value='4' />
      <enumerator name='CPGD_SUMMARY_MISSING' value='5' />
      <enumerator name='CPGD_SUMMARY_SATURATED' value='6' />
      <enumerator name='CPGD_SUMMARY_HOT' value='7' />
      <enumerator name='CPGD_SUMMARY_BLANK' value='8' />
      <enumerator name='CPGD_SUMMARY_LOG_LIKELIHOOD' value='9' />
      <enumerator name='CPGD_SUMMARY_SIGMA' value='10' />
      <enumerator name='CPGD_SUMMARY_SIGMA_X' value='11' />
      <enumerator name='CPGD_SUMMARY_SIGMA_Y' value='12' />
      <enumerator name='CPGD_SUMMARY_TILT' value='13' />
      <enumerator name='CPGD_SUMMARY_WINGS' value='14' />
      <enumerator name='CPGD_SUMMARY_SIGMA_SPREAD' value='15' />
      <enumerator name='CPGD_SUMMARY_BLUR_ERROR' value='16' />
      <enumerator name='CPGD_SUMMARY_WITNESSES' value='17' />
      <enumerator name='CPGD_SUMMARY_SHOT_NOISE' value='18' />
      <enumerator name='CPGD_SUMMARY_MISFITS' value='19' />
    </enum-decl>
    <array-type-def dimensions='1' type-id='b59d7dce' size-in-bits='512' id='716c7f0b'>
      <subrange length='8' type-id='f0981eeb' id='56e0c0b1' />
    </array-type-def>
    <class-decl name='cpgd_job' is-struct='yes' visibility='default' id='b9cbb3c9' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='job_answer' is-struct='yes' visibility='default' id='b28dc723' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='job_kind' is-struct='yes' visibility='default' id='ecd6e02f' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='particles' is-struct='yes' visibility='default' id='6ff07dfc' is-declaration-only='yes'>
      </class-decl>
    <typedef-decl name='cpgd_answer_part' type-id='d38a582d' id='d9dae1c9' />
    <typedef-decl name='cpgd_job' type-id='b9cbb3c9' id='faa6a810' />
    <typedef-decl name='cpgd_summary' type-id='ca087efb' id='feb64e17' />
    <typedef-decl name='job_answer' type-id='b28dc723' id='f797ebca' />
    <typedef-decl name='job_kind' type-id='ecd6e02f' id='9c0a8862' />
    <typedef-decl name='particles' type-id='6ff07dfc' id='eab30017' />
    <pointer-type-def type-id='16dc656a' size-in-bits='64' id='3cf363c0' />
    <qualified-type-def type-id='80f4b756' const='yes' id='b99c00c9' />
    <pointer-type-def type-id='b99c00c9' size-in-bits='64' id='13956559' />
    <qualified-type-def type-id='faa6a810' const='yes' id='acf9c1a0' />
    <pointer-type-def type-id='acf9c1a0' size-in-bits='64' id='d72bac3e' />
    <qualified-type-def type-id='9c0a8862' const='yes' id='8dd08b92' />
    <pointer-type-def type-id='8dd08b92' size-in-bits='64' id='f74bf2a8' />
    <pointer-type-def type-id='faa6a810' size-in-bits='64' id='68780c41' />
    <pointer-type-def type-id='bacca14d' size-in-bits='64' id='df8b31a1' />
    <pointer-type-def type-id='263412ff' size-in-bits='64' id='bf5ff66b' />
    <pointer-type-def type-id='7933e8c2' size-in-bits='64' id='d2c30fa4' />
    <class-decl name='cpgd_estimate' is-struct='yes' visibility='default' id='dda2c699' is-declaration-only='yes' />
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3429' is-declaration-only='yes' />
    <function-decl name='cpgd_job_free' mangled-name='cpgd_job_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_free@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_job_solver' mangled-name='cpgd_job_solver' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_solver@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <return type-id='411a86a9' />
    </function-decl>
    <function-decl name='cpgd_job_run' mangled-name='cpgd_job_run' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_run@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_job_row_count' mangled-name='cpgd_job_row_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_row_count@@CPGD_1.1'>
      <parameter type-id='d72bac3e' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_job_column_count' mangled-name='cpgd_job_column_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_column_count@@CPGD_1.1'>
      <parameter type-id='d72bac3e' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_job_column_name' mangled-name='cpgd_job_column_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_column_name@@CPGD_1.1'>
      <parameter type-id='d72bac3e' />
      <parameter type-id='b59d7dce' />
      <return type-id='80f4b756' />
    </function-decl>
    <function-decl name='cpgd_job_size' mangled-name='cpgd_job_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_size@@CPGD_1.1'>
      <parameter type-id='d72bac3e' />
      <parameter type-id='d9dae1c9' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_job_get' mangled-name='cpgd_job_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_get@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <parameter type-id='d9dae1c9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_job_summary' mangled-name='cpgd_job_summary' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_summary@@CPGD_1.1'>
      <parameter type-id='d72bac3e' />
      <parameter type-id='feb64e17' />
      <return type-id='a0eb0f08' />
    </function-decl>
    <function-decl name='cpgd_job_gap' mangled-name='cpgd_job_gap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_gap@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <parameter type-id='7408d286' />
      <parameter type-id='d66df369' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='bacca14d'>
      <parameter type-id='68780c41' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-type>
    <function-type size-in-bits='64' id='263412ff'>
      <parameter type-id='68780c41' />
      <parameter type-id='d9dae1c9' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-type>
    <function-type size-in-bits='64' id='7933e8c2'>
      <parameter type-id='68780c41' />
      <return type-id='48b5725f' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='job.c' language='LANG_C11'>
    <enum-decl name='family' id='e9c6fbf0'>
      <underlying-type type-id='9cac1fee' />
    </enum-decl>
    <class-decl name='cpgd_mixture' is-struct='yes' visibility='default' id='9a8fdd8a' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='mixture_problem' is-struct='yes' visibility='default' id='53c71fbb' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='stretch' is-struct='yes' visibility='default' id='38a29292' is-declaration-only='yes'>
      </class-decl>
    <typedef-decl name='cpgd_mixture' type-id='9a8fdd8a' id='d2ea6bdf' />
    <typedef-decl name='family' type-id='e9c6fbf0' id='5dc76594' />
    <typedef-decl name='mixture_problem' type-id='53c71fbb' id='3539b244' />
    <typedef-decl name='observation' type-id='db30f525' id='043a17be' />
    <typedef-decl name='stretch' type-id='38a29292' id='dc17dc09' />
    <typedef-decl name='warp' type-id='d273fd57' id='ce71ebf2' />
    <pointer-type-def type-id='d2ea6bdf' size-in-bits='64' id='1922fe98' />
    <pointer-type-def type-id='043a17be' size-in-bits='64' id='1237c245' />
    <pointer-type-def type-id='dc17dc09' size-in-bits='64' id='6c7b7a00' />
    <function-decl name='cpgd_mixture_job' mangled-name='cpgd_mixture_job' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_job@@CPGD_1.1'>
      <parameter type-id='1922fe98' />
      <parameter type-id='dffb8c71' />
      <return type-id='da325a9b' />
    </function-decl>
    <class-decl name='observation' is-struct='yes' visibility='default' id='db30f525' is-declaration-only='yes' />
    <class-decl name='warp' is-struct='yes' visibility='default' id='d273fd57' is-declaration-only='yes' />
  </abi-instr>
  <abi-instr address-size='64' path='join.c' language='LANG_C11'>
    <qualified-type-def type-id='d2ea6bdf' const='yes' id='bc0c506f' />
    <pointer-type-def type-id='bc0c506f' size-in-bits='64' id='4c625c9f' />
    <pointer-type-def type-id='1922fe98' size-in-bits='64' id='4416f236' />
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a342a' is-declaration-only='yes' />
    <function-decl name='cpgd_mixture_join' mangled-name='cpgd_mixture_join' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_join@@CPGD_1.0'>
      <parameter type-id='4c625c9f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='329f9814' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='4416f236' />
      <parameter type-id='ffc1c039' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='mixture.c' language='LANG_C11'>
    <function-decl name='cpgd_mixture_gaussian' mangled-name='cpgd_mixture_gaussian' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_gaussian@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='4416f236' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_mixture_poisson' mangled-name='cpgd_mixture_poisson' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_poisson@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='4416f236' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_mixture_poisson_exposed' mangled-name='cpgd_mixture_poisson_exposed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_poisson_exposed@@CPGD_1.1'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='4416f236' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_mixture_binomial' mangled-name='cpgd_mixture_binomial' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_binomial@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='4416f236' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_mixture_free' mangled-name='cpgd_mixture_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_free@@CPGD_1.0'>
      <parameter type-id='1922fe98' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_mixture_parts' mangled-name='cpgd_mixture_parts' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_parts@@CPGD_1.0'>
      <parameter type-id='4c625c9f' />
      <parameter type-id='9c16142a' />
      <parameter type-id='4cf288bb' />
      <parameter type-id='438bead1' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_mixture_locations' mangled-name='cpgd_mixture_locations' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_locations@@CPGD_1.0'>
      <parameter type-id='4c625c9f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_mixture_points' mangled-name='cpgd_mixture_points' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_points@@CPGD_1.0'>
      <parameter type-id='4c625c9f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='posterior.c' language='LANG_C11'>
    <class-decl name='cpgd_loss' is-struct='yes' visibility='default' id='a3ff5b19' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='cpgd_manifold' is-struct='yes' visibility='default' id='d8c7621e' is-declaration-only='yes'>
      </class-decl>
    <function-decl name='cpgd_mixture_log_likelihood' mangled-name='cpgd_mixture_log_likelihood' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_log_likelihood@@CPGD_1.0'>
      <parameter type-id='4c625c9f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_mixture_posterior' mangled-name='cpgd_mixture_posterior' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_posterior@@CPGD_1.0'>
      <parameter type-id='4c625c9f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='start.c' language='LANG_C11'>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a342b' is-declaration-only='yes' />
    <function-decl name='cpgd_mixture_solver' mangled-name='cpgd_mixture_solver' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_mixture_solver@@CPGD_1.0'>
      <parameter type-id='4c625c9f' />
      <parameter type-id='ffc1c039' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='job.c' language='LANG_C11'>
    <typedef-decl name='cpgd_learner' type-id='0128b01f' id='0ff9f952' />
    <pointer-type-def type-id='0ff9f952' size-in-bits='64' id='c75d04b7' />
    <function-decl name='cpgd_learner_job' mangled-name='cpgd_learner_job' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_learner_job@@CPGD_1.1'>
      <parameter type-id='c75d04b7' />
      <parameter type-id='dffb8c71' />
      <return type-id='da325a9b' />
    </function-decl>
    <class-decl name='cpgd_learner' is-struct='yes' visibility='default' id='0128b01f' is-declaration-only='yes' />
  </abi-instr>
  <abi-instr address-size='64' path='learner.c' language='LANG_C11'>
    <enum-decl name='cpgd_goal' id='180cc4be'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_REGRESSION' value='0' />
      <enumerator name='CPGD_CLASSIFICATION' value='1' />
    </enum-decl>
    <typedef-decl name='cpgd_goal' type-id='180cc4be' id='8e6e61d2' />
    <typedef-decl name='cpgd_predictor' type-id='aeb7d406' id='ad5396a3' />
    <pointer-type-def type-id='c75d04b7' size-in-bits='64' id='746e4327' />
    <pointer-type-def type-id='ad5396a3' size-in-bits='64' id='be2a2b6c' />
    <pointer-type-def type-id='be2a2b6c' size-in-bits='64' id='a2621f32' />
    <class-decl name='cpgd_predictor' is-struct='yes' visibility='default' id='aeb7d406' is-declaration-only='yes' />
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a342c' is-declaration-only='yes' />
    <function-decl name='cpgd_learner_new' mangled-name='cpgd_learner_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_learner_new@@CPGD_1.0'>
      <parameter type-id='f5d062a9' />
      <parameter type-id='8e6e61d2' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='746e4327' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_learner_with_classes' mangled-name='cpgd_learner_with_classes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_learner_with_classes@@CPGD_1.1'>
      <parameter type-id='f5d062a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='746e4327' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_learner_free' mangled-name='cpgd_learner_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_learner_free@@CPGD_1.0'>
      <parameter type-id='c75d04b7' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_learner_solver' mangled-name='cpgd_learner_solver' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_learner_solver@@CPGD_1.0'>
      <parameter type-id='c75d04b7' />
      <return type-id='411a86a9' />
    </function-decl>
    <function-decl name='cpgd_learner_predictor' mangled-name='cpgd_learner_predictor' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_learner_predictor@@CPGD_1.0'>
      <parameter type-id='c75d04b7' />
      <parameter type-id='a2621f32' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='predictor.c' language='LANG_C11'>
    <qualified-type-def type-id='ad5396a3' const='yes' id='bd3b3af3' />
    <pointer-type-def type-id='bd3b3af3' size-in-bits='64' id='bd3da39b' />
    <function-decl name='cpgd_predictor_new' mangled-name='cpgd_predictor_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_predictor_new@@CPGD_1.0'>
      <parameter type-id='f5d062a9' />
      <parameter type-id='8e6e61d2' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a2621f32' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_predictor_with_classes' mangled-name='cpgd_predictor_with_classes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_predictor_with_classes@@CPGD_1.1'>
      <parameter type-id='f5d062a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a2621f32' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_predictor_free' mangled-name='cpgd_predictor_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_predictor_free@@CPGD_1.0'>
      <parameter type-id='be2a2b6c' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_predictor_units' mangled-name='cpgd_predictor_units' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_predictor_units@@CPGD_1.0'>
      <parameter type-id='bd3da39b' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_predictor_outputs' mangled-name='cpgd_predictor_outputs' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_predictor_outputs@@CPGD_1.1'>
      <parameter type-id='bd3da39b' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_predictor_get' mangled-name='cpgd_predictor_get' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_predictor_get@@CPGD_1.0'>
      <parameter type-id='bd3da39b' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_predict' mangled-name='cpgd_predict' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_predict@@CPGD_1.0'>
      <parameter type-id='bd3da39b' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='validation.c' language='LANG_C11'>
    <qualified-type-def type-id='0ff9f952' const='yes' id='e613b362' />
    <pointer-type-def type-id='e613b362' size-in-bits='64' id='79033a58' />
    <function-decl name='cpgd_learner_choose_lambda' mangled-name='cpgd_learner_choose_lambda' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_learner_choose_lambda@@CPGD_1.0'>
      <parameter type-id='c75d04b7' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_learner_path_length' mangled-name='cpgd_learner_path_length' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_learner_path_length@@CPGD_1.0'>
      <parameter type-id='79033a58' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_learner_path' mangled-name='cpgd_learner_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_learner_path@@CPGD_1.0'>
      <parameter type-id='79033a58' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='settings.c' language='LANG_C11'>
    <enum-decl name='cpgd_setting' id='8f946163'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_SETTING_LAMBDA' value='0' />
      <enumerator name='CPGD_SETTING_NOISE' value='1' />
      <enumerator name='CPGD_SETTING_FALSE_ALARMS' value='2' />
      <enumerator name='CPGD_SETTING_MERGE' value='3' />
      <enumerator name='CPGD_SETTING_BACKGROUND' value='4' />
      <enumerator name='CPGD_SETTING_BACKGROUND_SPACING' value='5' />
      <enumerator name='CPGD_SETTING_SATURATION' value='6' />
      <enumerator name='CPGD_SETTING_LOSS' value='7' />
      <enumerator name='CPGD_SETTING_OFFSET' value='8' />
      <enumerator name='CPGD_SETTING_GAIN' value='9' />
      <enumerator name='CPGD_SETTING_READ_NOISE' value='10' />
      <enumerator name='CPGD_SETTING_TREND' value='11' />
      <enumerator name='CPGD_SETTING_HOLD_SIGMA' value='12' />
    </enum-decl>
    <typedef-decl name='cpgd_setting' type-id='8f946163' id='519a6ebf' />
    <function-decl name='cpgd_job_set' mangled-name='cpgd_job_set' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_job_set@@CPGD_1.1'>
      <parameter type-id='68780c41' />
      <parameter type-id='519a6ebf' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='estimate.c' language='LANG_C11'>
    <class-decl name='cpgd_spectrum' is-struct='yes' visibility='default' id='5e3dd381' is-declaration-only='yes'>
      </class-decl>
    <typedef-decl name='cpgd_spectrum' type-id='5e3dd381' id='ad9ba39e' />
    <qualified-type-def type-id='ad9ba39e' const='yes' id='076fc62e' />
    <pointer-type-def type-id='076fc62e' size-in-bits='64' id='b8f4b84c' />
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a342d' is-declaration-only='yes' />
    <function-decl name='cpgd_spectrum_estimate' mangled-name='cpgd_spectrum_estimate' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_estimate@@CPGD_1.0'>
      <parameter type-id='b8f4b84c' />
      <parameter type-id='411a86a9' />
      <parameter type-id='a0c3f0ce' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='job.c' language='LANG_C11'>
    <pointer-type-def type-id='ad9ba39e' size-in-bits='64' id='97b38b39' />
    <function-decl name='cpgd_spectrum_job' mangled-name='cpgd_spectrum_job' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_job@@CPGD_1.1'>
      <parameter type-id='97b38b39' />
      <parameter type-id='dffb8c71' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='lines.c' language='LANG_C11'>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a342e' is-declaration-only='yes' />
    <function-decl name='cpgd_spectrum_lines' mangled-name='cpgd_spectrum_lines' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_lines@@CPGD_1.0'>
      <parameter type-id='b8f4b84c' />
      <parameter type-id='411a86a9' />
      <parameter type-id='752afa0b' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_spectrum_coefficients' mangled-name='cpgd_spectrum_coefficients' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_coefficients@@CPGD_1.0'>
      <parameter type-id='b8f4b84c' />
      <parameter type-id='411a86a9' />
      <parameter type-id='752afa0b' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_spectrum_fit' mangled-name='cpgd_spectrum_fit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_fit@@CPGD_1.0'>
      <parameter type-id='b8f4b84c' />
      <parameter type-id='411a86a9' />
      <parameter type-id='752afa0b' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='periodogram.c' language='LANG_C11'>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a342f' is-declaration-only='yes' />
    <function-decl name='cpgd_spectrum_variation' mangled-name='cpgd_spectrum_variation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_variation@@CPGD_1.0'>
      <parameter type-id='b8f4b84c' />
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='spectrum.c' language='LANG_C11'>
    <enum-decl name='cpgd_spectrum_key' id='2f204c1e'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_SPECTRUM_LOW' value='0' />
      <enumerator name='CPGD_SPECTRUM_HIGH' value='1' />
      <enumerator name='CPGD_SPECTRUM_NYQUIST' value='2' />
      <enumerator name='CPGD_SPECTRUM_START' value='3' />
      <enumerator name='CPGD_SPECTRUM_SPAN' value='4' />
      <enumerator name='CPGD_SPECTRUM_MOST_DECAY' value='5' />
    </enum-decl>
    <typedef-decl name='cpgd_spectrum_key' type-id='2f204c1e' id='3cd54b4a' />
    <pointer-type-def type-id='97b38b39' size-in-bits='64' id='e2a3eee9' />
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3430' is-declaration-only='yes' />
    <function-decl name='cpgd_spectrum_new' mangled-name='cpgd_spectrum_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_new@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='e2a3eee9' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_spectrum_new_general' mangled-name='cpgd_spectrum_new_general' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_new_general@@CPGD_1.1'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='e2a3eee9' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_spectrum_free' mangled-name='cpgd_spectrum_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_free@@CPGD_1.0'>
      <parameter type-id='97b38b39' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_spectrum_property' mangled-name='cpgd_spectrum_property' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_property@@CPGD_1.0'>
      <parameter type-id='b8f4b84c' />
      <parameter type-id='3cd54b4a' />
      <return type-id='a0eb0f08' />
    </function-decl>
    <function-decl name='cpgd_spectrum_solver' mangled-name='cpgd_spectrum_solver' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_spectrum_solver@@CPGD_1.0'>
      <parameter type-id='b8f4b84c' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='ffc1c039' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='linear.c' language='LANG_C11'>
    <class-decl name='cpgd_loss' is-struct='yes' visibility='default' id='a3ff5b19' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='cpgd_loss_ops' size-in-bits='512' is-struct='yes' visibility='default' id='0c6d4132'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='destroy' type-id='b7f9d8e6' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='value' type-id='ec0e71ea' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='gradient' type-id='ec0e71ea' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='curvature' type-id='ec0e71ea' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='pointwise' type-id='6e07d70c' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='hessian_times' type-id='6458199a' visibility='default' />
      </data-member>
    </class-decl>
    <typedef-decl name='cpgd_loss' type-id='a3ff5b19' id='28a7c60e' />
    <typedef-decl name='cpgd_loss_ops' type-id='0c6d4132' id='2393b4bd' />
    <pointer-type-def type-id='28a7c60e' size-in-bits='64' id='6c72b0a1' />
    <pointer-type-def type-id='6c72b0a1' size-in-bits='64' id='438bead1' />
    <pointer-type-def type-id='8c90c2ce' size-in-bits='64' id='5fb04af8' />
    <pointer-type-def type-id='adfcee10' size-in-bits='64' id='ec0e71ea' />
    <pointer-type-def type-id='0cee9448' size-in-bits='64' id='6458199a' />
    <pointer-type-def type-id='d77fd08a' size-in-bits='64' id='6e07d70c' />
    <pointer-type-def type-id='9139f9be' size-in-bits='64' id='26c907a0' />
    <function-decl name='cpgd_loss_linear' mangled-name='cpgd_loss_linear' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_loss_linear@@CPGD_1.1'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='438bead1' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='8c90c2ce'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='a0eb0f08' />
    </function-type>
    <function-type size-in-bits='64' id='adfcee10'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='0cee9448'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='d77fd08a'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='9139f9be'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='48b5725f' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='log_likelihood.c' language='LANG_C11'>
    <function-decl name='cpgd_loss_log_likelihood' mangled-name='cpgd_loss_log_likelihood' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_loss_log_likelihood@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='438bead1' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='logistic.c' language='LANG_C11'>
    <function-decl name='cpgd_loss_logistic' mangled-name='cpgd_loss_logistic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_loss_logistic@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='438bead1' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='loss.c' language='LANG_C11'>
    <qualified-type-def type-id='2393b4bd' const='yes' id='d38df00d' />
    <pointer-type-def type-id='d38df00d' size-in-bits='64' id='2f710d65' />
    <function-decl name='cpgd_loss_custom' mangled-name='cpgd_loss_custom' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_loss_custom@@CPGD_1.0'>
      <parameter type-id='2f710d65' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='438bead1' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_loss_free' mangled-name='cpgd_loss_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_loss_free@@CPGD_1.0'>
      <parameter type-id='6c72b0a1' />
      <return type-id='48b5725f' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='poisson.c' language='LANG_C11'>
    <function-decl name='cpgd_loss_poisson' mangled-name='cpgd_loss_poisson' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_loss_poisson@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='438bead1' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='softmax.c' language='LANG_C11'>
    <function-decl name='cpgd_loss_softmax' mangled-name='cpgd_loss_softmax' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_loss_softmax@@CPGD_1.1'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='438bead1' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='squared.c' language='LANG_C11'>
    <function-decl name='cpgd_loss_squared' mangled-name='cpgd_loss_squared' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_loss_squared@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='438bead1' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='weighted.c' language='LANG_C11'>
    <function-decl name='cpgd_loss_weighted' mangled-name='cpgd_loss_weighted' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_loss_weighted@@CPGD_1.0'>
      <parameter type-id='6c72b0a1' />
      <parameter type-id='a6370261' />
      <parameter type-id='438bead1' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='axes.c' language='LANG_C11'>
    <array-type-def dimensions='1' type-id='ec45b19d' size-in-bits='infinite' id='900d1060'>
      <subrange length='infinite' type-id='f0981eeb' id='031f2035' />
    </array-type-def>
    <type-decl name='bool' size-in-bits='8' id='c894953d' />
    <array-type-def dimensions='1' type-id='5a515d44' size-in-bits='128' id='b5487d90'>
      <subrange length='2' type-id='f0981eeb' id='52efc4ef' />
    </array-type-def>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08' />
    <enum-decl name='axis_kind' id='945283fc'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='WALLED' value='0' />
      <enumerator name='PERIODIC' value='1' />
      <enumerator name='CURVED' value='2' />
    </enum-decl>
    <enum-decl name='operation' id='ca38bef9'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='PROJECT' value='0' />
      <enumerator name='FLATTEN' value='1' />
      <enumerator name='RETRACT' value='2' />
      <enumerator name='DISPLACE' value='3' />
      <enumerator name='DIFFERENCE' value='4' />
      <enumerator name='WALLS' value='5' />
      <enumerator name='FRAME' value='6' />
      <enumerator name='SAMPLE' value='7' />
      <enumerator name='CHART' value='8' />
      <enumerator name='ADMIT' value='9' />
      <enumerator name='OPERATIONS' value='10' />
    </enum-decl>
    <type-decl name='int' size-in-bits='32' id='95e97e5e' />
    <class-decl name='axis' is-struct='yes' visibility='default' id='5dfb6e7c' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='cpgd_manifold' is-struct='yes' visibility='default' id='d8c7621e' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='cpgd_manifold_ops' size-in-bits='576' is-struct='yes' visibility='default' id='54c7c72d'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='destroy' type-id='b7f9d8e6' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='project' type-id='1f9bac84' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='retract' type-id='36c5e1d2' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='sample' type-id='1f9bac84' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='difference' type-id='1f9bac84' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='frame' type-id='1f9bac84' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='walls' type-id='1f9bac84' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default' />
      </data-member>
    </class-decl>
    <class-decl name='manifold_call' is-struct='yes' visibility='default' id='cc50baf6' is-declaration-only='yes'>
      </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f' />
    <typedef-decl name='arena' type-id='ad6c4610' id='982b1f73' />
    <typedef-decl name='axis' type-id='5dfb6e7c' id='ec45b19d' />
    <typedef-decl name='axis_kind' type-id='945283fc' id='899b8d88' />
    <typedef-decl name='cpgd_manifold' type-id='d8c7621e' id='79baeac5' />
    <typedef-decl name='cpgd_manifold_ops' type-id='54c7c72d' id='71291a1e' />
    <typedef-decl name='manifold_call' type-id='cc50baf6' id='51993b91' />
    <typedef-decl name='manifold_operation' type-id='85868f12' id='f60bfd9e' />
    <typedef-decl name='operation' type-id='ca38bef9' id='f8bff7d5' />
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d' />
    <type-decl name='unsigned int' size-in-bits='32' id='f0981eec' />
    <pointer-type-def type-id='982b1f73' size-in-bits='64' id='e865f066' />
    <pointer-type-def type-id='899b8d88' size-in-bits='64' id='81dab2ff' />
    <qualified-type-def type-id='79baeac5' const='yes' id='e8d6ea35' />
    <pointer-type-def type-id='e8d6ea35' size-in-bits='64' id='a9528ecd' />
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491' />
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261' />
    <pointer-type-def type-id='79baeac5' size-in-bits='64' id='5a515d44' />
    <pointer-type-def type-id='5a515d44' size-in-bits='64' id='9c16142a' />
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286' />
    <pointer-type-def type-id='16c3938a' size-in-bits='64' id='1f9bac84' />
    <pointer-type-def type-id='f37e9380' size-in-bits='64' id='36c5e1d2' />
    <pointer-type-def type-id='f60bfd9e' size-in-bits='64' id='78c1c13f' />
    <qualified-type-def type-id='78c1c13f' const='yes' id='ce58d0cc' />
    <pointer-type-def type-id='ce58d0cc' size-in-bits='64' id='bbd0da12' />
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6' />
    <class-decl name='arena' is-struct='yes' visibility='default' id='ad6c4610' is-declaration-only='yes' />
    <function-decl name='cpgd_manifold_axes' mangled-name='cpgd_manifold_axes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_axes@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_manifold_signed_axes' mangled-name='cpgd_manifold_signed_axes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_signed_axes@@CPGD_1.1'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='85868f12'>
      <parameter type-id='51993b91' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-type>
    <function-type size-in-bits='64' id='16c3938a'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='f37e9380'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <parameter type-id='a6370261' />
      <return type-id='95e97e5e' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='custom.c' language='LANG_C11'>
    <qualified-type-def type-id='71291a1e' const='yes' id='071763ae' />
    <pointer-type-def type-id='071763ae' size-in-bits='64' id='add1a8cc' />
    <function-decl name='cpgd_manifold_custom' mangled-name='cpgd_manifold_custom' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_custom@@CPGD_1.0'>
      <parameter type-id='add1a8cc' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='flat.c' language='LANG_C11'>
    <function-decl name='cpgd_manifold_torus' mangled-name='cpgd_manifold_torus' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_torus@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_manifold_torus_periods' mangled-name='cpgd_manifold_torus_periods' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_torus_periods@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_manifold_box' mangled-name='cpgd_manifold_box' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_box@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='manifold.c' language='LANG_C11'>
    <function-decl name='cpgd_manifold_signed' mangled-name='cpgd_manifold_signed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_signed@@CPGD_1.0'>
      <parameter type-id='5a515d44' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_manifold_free' mangled-name='cpgd_manifold_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_free@@CPGD_1.0'>
      <parameter type-id='5a515d44' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_manifold_dimension' mangled-name='cpgd_manifold_dimension' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_dimension@@CPGD_1.0'>
      <parameter type-id='a9528ecd' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_manifold_coordinates' mangled-name='cpgd_manifold_coordinates' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_coordinates@@CPGD_1.0'>
      <parameter type-id='a9528ecd' />
      <return type-id='b59d7dce' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='product.c' language='LANG_C11'>
    <function-decl name='cpgd_manifold_product' mangled-name='cpgd_manifold_product' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_product@@CPGD_1.0'>
      <parameter type-id='5a515d44' />
      <parameter type-id='5a515d44' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='sphere.c' language='LANG_C11'>
    <function-decl name='cpgd_manifold_sphere' mangled-name='cpgd_manifold_sphere' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_sphere@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='model.c' language='LANG_C11'>
    <function-decl name='cpgd_model_tabulated' mangled-name='cpgd_model_tabulated' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_tabulated@@CPGD_1.1'>
      <parameter type-id='ee21e71c' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_model_bead' mangled-name='cpgd_model_bead' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_bead@@CPGD_1.1'>
      <parameter type-id='ee21e71c' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a6370261' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='model.c' language='LANG_C11'>
    <class-decl name='cpgd_model' is-struct='yes' visibility='default' id='2e22c0d3' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='cpgd_model_ops' size-in-bits='1216' is-struct='yes' visibility='default' id='04153f80'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='destroy' type-id='b7f9d8e6' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='workspace_new' type-id='1938e4f3' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='workspace_free' type-id='b7f9d8e6' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='phi' type-id='1f9bac84' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='320'>
        <var-decl name='grad_phi' type-id='1f9bac84' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='384'>
        <var-decl name='forward' type-id='d132866e' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='448'>
        <var-decl name='adjoint' type-id='443a55ad' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='512'>
        <var-decl name='hessian' type-id='d132866e' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='576'>
        <var-decl name='select' type-id='db7eb22d' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='640'>
        <var-decl name='resolution' type-id='6bdf6f90' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='704'>
        <var-decl name='reach' type-id='5b16a34f' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='768'>
        <var-decl name='interaction' type-id='e41585bc' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='832'>
        <var-decl name='patch' type-id='724caf57' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='896'>
        <var-decl name='scan_start' type-id='e643956f' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='960'>
        <var-decl name='scan' type-id='f60ab7a8' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='1024'>
        <var-decl name='bound' type-id='99e72473' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='1088'>
        <var-decl name='crop' type-id='900e64cd' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='1152'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default' />
      </data-member>
    </class-decl>
    <class-decl name='field_adjoint' is-struct='yes' visibility='default' id='6d318b67' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='peak_query' is-struct='yes' visibility='default' id='ef84e215' is-declaration-only='yes'>
      </class-decl>
    <typedef-decl name='cpgd_model' type-id='2e22c0d3' id='6f3d172e' />
    <typedef-decl name='cpgd_model_ops' type-id='04153f80' id='1511829d' />
    <typedef-decl name='field_adjoint' type-id='6d318b67' id='e27a1a1c' />
    <typedef-decl name='peak_query' type-id='ef84e215' id='3a52f01c' />
    <typedef-decl name='row_runs' type-id='4e38d886' id='af962b4b' />
    <typedef-decl name='watch' type-id='efb1c3d0' id='592e155f' />
    <qualified-type-def type-id='fa19eb11' const='yes' id='c9d43065' />
    <pointer-type-def type-id='c9d43065' size-in-bits='64' id='08080c5d' />
    <qualified-type-def type-id='6f3d172e' const='yes' id='7b4601fe' />
    <pointer-type-def type-id='7b4601fe' size-in-bits='64' id='e334e0bc' />
    <qualified-type-def type-id='1511829d' const='yes' id='351793cd' />
    <pointer-type-def type-id='351793cd' size-in-bits='64' id='7b1dd4a5' />
    <qualified-type-def type-id='a6370261' const='yes' id='9b369e3e' />
    <pointer-type-def type-id='9b369e3e' size-in-bits='64' id='6afad97c' />
    <pointer-type-def type-id='a6370261' size-in-bits='64' id='f3989c11' />
    <qualified-type-def type-id='e27a1a1c' const='yes' id='32d7474c' />
    <pointer-type-def type-id='32d7474c' size-in-bits='64' id='6ee56592' />
    <qualified-type-def type-id='a45fc4d4' const='yes' id='4014f437' />
    <pointer-type-def type-id='4014f437' size-in-bits='64' id='fdfc49a7' />
    <qualified-type-def type-id='b59d7dce' const='yes' id='d0fa5dde' />
    <pointer-type-def type-id='d0fa5dde' size-in-bits='64' id='ee21e71c' />
    <pointer-type-def type-id='ee21e71c' size-in-bits='64' id='155efa02' />
    <pointer-type-def type-id='6f3d172e' size-in-bits='64' id='0c1e7513' />
    <pointer-type-def type-id='0c1e7513' size-in-bits='64' id='4cf288bb' />
    <pointer-type-def type-id='596a2563' size-in-bits='64' id='e643956f' />
    <pointer-type-def type-id='f602a39a' size-in-bits='64' id='8721384c' />
    <pointer-type-def type-id='a12e62e1' size-in-bits='64' id='900e64cd' />
    <pointer-type-def type-id='4478fb6e' size-in-bits='64' id='f60ab7a8' />
    <pointer-type-def type-id='2e2b86d3' size-in-bits='64' id='724caf57' />
    <pointer-type-def type-id='bb5b8827' size-in-bits='64' id='99e72473' />
    <pointer-type-def type-id='3d6c4926' size-in-bits='64' id='6bdf6f90' />
    <pointer-type-def type-id='c781b0db' size-in-bits='64' id='5b16a34f' />
    <pointer-type-def type-id='850c0134' size-in-bits='64' id='d132866e' />
    <pointer-type-def type-id='48369311' size-in-bits='64' id='443a55ad' />
    <pointer-type-def type-id='90e953aa' size-in-bits='64' id='e41585bc' />
    <pointer-type-def type-id='7ee67639' size-in-bits='64' id='db7eb22d' />
    <pointer-type-def type-id='a4dc031f' size-in-bits='64' id='1938e4f3' />
    <pointer-type-def type-id='3a52f01c' size-in-bits='64' id='000fbaf5' />
    <pointer-type-def type-id='af962b4b' size-in-bits='64' id='3592222c' />
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427' />
    <pointer-type-def type-id='71bf1c27' size-in-bits='64' id='2b3fbe73' />
    <pointer-type-def type-id='aacc37f8' size-in-bits='64' id='968f8fe2' />
    <pointer-type-def type-id='cf0008cd' size-in-bits='64' id='92d9b489' />
    <pointer-type-def type-id='17b148d1' size-in-bits='64' id='9c1bc5d5' />
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df' />
    <class-decl name='blur' is-struct='yes' visibility='default' id='fa19eb11' is-declaration-only='yes' />
    <class-decl name='watch' is-struct='yes' visibility='default' id='efb1c3d0' is-declaration-only='yes' />
    <function-decl name='cpgd_model_custom' mangled-name='cpgd_model_custom' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_custom@@CPGD_1.0'>
      <parameter type-id='7b1dd4a5' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_model_free' mangled-name='cpgd_model_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_free@@CPGD_1.0'>
      <parameter type-id='0c1e7513' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_model_coordinates' mangled-name='cpgd_model_coordinates' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_coordinates@@CPGD_1.0'>
      <parameter type-id='e334e0bc' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_model_features' mangled-name='cpgd_model_features' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_features@@CPGD_1.0'>
      <parameter type-id='e334e0bc' />
      <return type-id='b59d7dce' />
    </function-decl>
    <class-decl name='row_runs' is-struct='yes' visibility='default' id='4e38d886' is-declaration-only='yes' />
    <function-type size-in-bits='64' id='71bf1c27'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-type>
    <function-type size-in-bits='64' id='596a2563'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='a12e62e1'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='4cf288bb' />
      <parameter type-id='7408d286' />
      <parameter type-id='155efa02' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='4478fb6e'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='6afad97c' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='2e2b86d3'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='78c01427' />
      <parameter type-id='155efa02' />
      <parameter type-id='f3989c11' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='bb5b8827'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='3d6c4926'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='c781b0db'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='850c0134'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='48369311'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='90e953aa'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='7ee67639'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='a4dc031f'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='63e171df' />
      <return type-id='95e97e5e' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='network.c' language='LANG_C11'>
    <enum-decl name='cpgd_activation' id='16d33c85'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_RELU' value='0' />
      <enumerator name='CPGD_SIGMOID' value='1' />
    </enum-decl>
    <typedef-decl name='cpgd_activation' type-id='16d33c85' id='f5d062a9' />
    <function-decl name='cpgd_model_network' mangled-name='cpgd_model_network' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_network@@CPGD_1.0'>
      <parameter type-id='f5d062a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='dirichlet.c' language='LANG_C11'>
    <function-decl name='cpgd_model_dirichlet' mangled-name='cpgd_model_dirichlet' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_dirichlet@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='gaussian.c' language='LANG_C11'>
    <function-decl name='cpgd_model_gaussian' mangled-name='cpgd_model_gaussian' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_gaussian@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a6370261' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='profile.c' language='LANG_C11'>
    <class-decl name='cpgd_profile_ops' size-in-bits='320' is-struct='yes' visibility='default' id='1983e698'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='destroy' type-id='b7f9d8e6' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='evaluate' type-id='550e56d9' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='bound' type-id='64c2c038' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='256'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default' />
      </data-member>
    </class-decl>
    <typedef-decl name='cpgd_profile_ops' type-id='1983e698' id='272e7719' />
    <qualified-type-def type-id='272e7719' const='yes' id='bd7f4849' />
    <pointer-type-def type-id='bd7f4849' size-in-bits='64' id='b25ef3d9' />
    <qualified-type-def type-id='95e97e5e' const='yes' id='2448a865' />
    <pointer-type-def type-id='2448a865' size-in-bits='64' id='6d60f45d' />
    <pointer-type-def type-id='f0078c6d' size-in-bits='64' id='550e56d9' />
    <pointer-type-def type-id='8017631e' size-in-bits='64' id='64c2c038' />
    <function-decl name='cpgd_model_separable' mangled-name='cpgd_model_separable' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_separable@@CPGD_1.0'>
      <parameter type-id='b25ef3d9' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a6370261' />
      <parameter type-id='6d60f45d' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='f0078c6d'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='8017631e'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='sinusoid.c' language='LANG_C11'>
    <function-decl name='cpgd_sinusoid_epoch' mangled-name='cpgd_sinusoid_epoch' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_sinusoid_epoch@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <return type-id='a0eb0f08' />
    </function-decl>
    <function-decl name='cpgd_model_sinusoid' mangled-name='cpgd_model_sinusoid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_sinusoid@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_model_complex_sinusoid' mangled-name='cpgd_model_complex_sinusoid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_complex_sinusoid@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_manifold_sinusoid' mangled-name='cpgd_manifold_sinusoid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_manifold_sinusoid@@CPGD_1.0'>
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='9c16142a' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='windowed.c' language='LANG_C11'>
    <type-decl name='long int' size-in-bits='64' id='95e97e5f' />
    <class-decl name='cpgd_local_ops' size-in-bits='256' is-struct='yes' visibility='default' id='cb867a66'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='destroy' type-id='b7f9d8e6' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='window' type-id='0bfd5615' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default' />
      </data-member>
    </class-decl>
    <typedef-decl name='cpgd_local_ops' type-id='cb867a66' id='7e59508f' />
    <typedef-decl name='ptrdiff_t' type-id='95e97e5f' id='fc84bffe' />
    <qualified-type-def type-id='7e59508f' const='yes' id='4ab84f3f' />
    <pointer-type-def type-id='4ab84f3f' size-in-bits='64' id='b5247e0f' />
    <pointer-type-def type-id='b709d169' size-in-bits='64' id='0bfd5615' />
    <pointer-type-def type-id='fc84bffe' size-in-bits='64' id='47ce6b65' />
    <function-decl name='cpgd_model_local' mangled-name='cpgd_model_local' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_local@@CPGD_1.1'>
      <parameter type-id='b5247e0f' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='6d60f45d' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='b709d169'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
      <parameter type-id='47ce6b65' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='95e97e5e' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='zonal.c' language='LANG_C11'>
    <class-decl name='cpgd_zonal_ops' size-in-bits='256' is-struct='yes' visibility='default' id='f964282b'>
      <data-member access='public' layout-offset-in-bits='0'>
        <var-decl name='struct_size' type-id='b59d7dce' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='64'>
        <var-decl name='destroy' type-id='b7f9d8e6' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='128'>
        <var-decl name='evaluate' type-id='2de4101b' visibility='default' />
      </data-member>
      <data-member access='public' layout-offset-in-bits='192'>
        <var-decl name='flags' type-id='9c313c2d' visibility='default' />
      </data-member>
    </class-decl>
    <typedef-decl name='cpgd_zonal_ops' type-id='f964282b' id='b1482ba2' />
    <qualified-type-def type-id='b1482ba2' const='yes' id='77305f32' />
    <pointer-type-def type-id='77305f32' size-in-bits='64' id='b925b2c8' />
    <pointer-type-def type-id='2472f85f' size-in-bits='64' id='2de4101b' />
    <function-decl name='cpgd_model_zonal' mangled-name='cpgd_model_zonal' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_zonal@@CPGD_1.0'>
      <parameter type-id='b925b2c8' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_model_fibre' mangled-name='cpgd_model_fibre' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_model_fibre@@CPGD_1.0'>
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='4cf288bb' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='access.c' language='LANG_C11'>
    <enum-decl name='cpgd_certificate' id='317b33c8'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_CERTIFICATE_NONE' value='0' />
      <enumerator name='CPGD_CERTIFICATE_SAMPLED' value='1' />
      <enumerator name='CPGD_CERTIFICATE_BOUNDED' value='2' />
    </enum-decl>
    <typedef-decl name='cpgd_certificate' type-id='317b33c8' id='fd808e54' />
    <typedef-decl name='cpgd_solver' type-id='973a3431' id='cb8af30a' />
    <qualified-type-def type-id='cb8af30a' const='yes' id='44f71dda' />
    <pointer-type-def type-id='44f71dda' size-in-bits='64' id='810420d0' />
    <pointer-type-def type-id='fd808e54' size-in-bits='64' id='d66df369' />
    <pointer-type-def type-id='cb8af30a' size-in-bits='64' id='411a86a9' />
    <function-decl name='cpgd_set_particles' mangled-name='cpgd_set_particles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_particles@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_amplitude_size' mangled-name='cpgd_amplitude_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_amplitude_size@@CPGD_1.1'>
      <parameter type-id='810420d0' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_set_amplitudes' mangled-name='cpgd_set_amplitudes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_amplitudes@@CPGD_1.1'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_particle_count' mangled-name='cpgd_particle_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_particle_count@@CPGD_1.0'>
      <parameter type-id='810420d0' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_get_particles' mangled-name='cpgd_get_particles' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_get_particles@@CPGD_1.0'>
      <parameter type-id='810420d0' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_get_amplitudes' mangled-name='cpgd_get_amplitudes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_get_amplitudes@@CPGD_1.1'>
      <parameter type-id='810420d0' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_objective' mangled-name='cpgd_objective' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_objective@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_get_fit' mangled-name='cpgd_get_fit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_get_fit@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_lambda' mangled-name='cpgd_lambda' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_lambda@@CPGD_1.0'>
      <parameter type-id='810420d0' />
      <return type-id='a0eb0f08' />
    </function-decl>
    <function-decl name='cpgd_term_count' mangled-name='cpgd_term_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_term_count@@CPGD_1.0'>
      <parameter type-id='810420d0' />
      <return type-id='b59d7dce' />
    </function-decl>
    <function-decl name='cpgd_get_coefficients' mangled-name='cpgd_get_coefficients' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_get_coefficients@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_first_variation' mangled-name='cpgd_first_variation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_first_variation@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_gap' mangled-name='cpgd_gap' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_gap@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='7408d286' />
      <parameter type-id='d66df369' />
      <return type-id='da325a9b' />
    </function-decl>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3431' is-declaration-only='yes' />
  </abi-instr>
  <abi-instr address-size='64' path='automatic.c' language='LANG_C11'>
    <enum-decl name='cpgd_outcome' id='2296d79b'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_RUNNING' value='0' />
      <enumerator name='CPGD_OPTIMAL' value='1' />
      <enumerator name='CPGD_STATIONARY' value='2' />
      <enumerator name='CPGD_STALLED' value='3' />
      <enumerator name='CPGD_BUDGET_SPENT' value='4' />
      <enumerator name='CPGD_CANCELLED' value='5' />
      <enumerator name='CPGD_INFEASIBLE' value='6' />
    </enum-decl>
    <typedef-decl name='cpgd_outcome' type-id='2296d79b' id='0681d19f' />
    <pointer-type-def type-id='0681d19f' size-in-bits='64' id='ff53cd50' />
    <function-decl name='cpgd_outcome_name' mangled-name='cpgd_outcome_name' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_outcome_name@@CPGD_1.0'>
      <parameter type-id='0681d19f' />
      <return type-id='80f4b756' />
    </function-decl>
    <function-decl name='cpgd_step' mangled-name='cpgd_step' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_solve' mangled-name='cpgd_solve' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_solve@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='constraints.c' language='LANG_C11'>
    <function-decl name='cpgd_set_total_mass' mangled-name='cpgd_set_total_mass' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_total_mass@@CPGD_1.1'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_misfit_bound' mangled-name='cpgd_set_misfit_bound' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_misfit_bound@@CPGD_1.1'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_constraints' mangled-name='cpgd_set_constraints' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_constraints@@CPGD_1.1'>
      <parameter type-id='411a86a9' />
      <parameter type-id='0c1e7513' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_get_multipliers' mangled-name='cpgd_get_multipliers' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_get_multipliers@@CPGD_1.1'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='explain.c' language='LANG_C11'>
    <function-decl name='cpgd_explanation' mangled-name='cpgd_explanation' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_explanation@@CPGD_1.1'>
      <parameter type-id='411a86a9' />
      <return type-id='80f4b756' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='particles.c' language='LANG_C11'>
    <function-decl name='cpgd_start_grid' mangled-name='cpgd_start_grid' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_start_grid@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_start_random' mangled-name='cpgd_start_random' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_start_random@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_start_low_discrepancy' mangled-name='cpgd_start_low_discrepancy' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_start_low_discrepancy@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_birth' mangled-name='cpgd_birth' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_birth@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_birth_random' mangled-name='cpgd_birth_random' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_birth_random@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_resample' mangled-name='cpgd_resample' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_resample@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_merge' mangled-name='cpgd_merge' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_merge@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_prune' mangled-name='cpgd_prune' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_prune@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='path.c' language='LANG_C11'>
    <typedef-decl name='cpgd_path_visit' type-id='861d3757' id='85ace52a' />
    <pointer-type-def type-id='5faf971b' size-in-bits='64' id='861d3757' />
    <function-decl name='cpgd_largest_lambda' mangled-name='cpgd_largest_lambda' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_largest_lambda@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_solve_path' mangled-name='cpgd_solve_path' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_solve_path@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='85ace52a' />
      <parameter type-id='eaa32e2f' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='5faf971b'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='0681d19f' />
      <return type-id='95e97e5e' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='settings.c' language='LANG_C11'>
    <enum-decl name='cpgd_counter' id='34f7209b'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_COUNT_STEPS' value='0' />
      <enumerator name='CPGD_COUNT_CONIC_STEPS' value='1' />
      <enumerator name='CPGD_COUNT_NEWTON_STEPS' value='2' />
      <enumerator name='CPGD_COUNT_SEARCHES' value='3' />
      <enumerator name='CPGD_COUNT_PROOFS' value='4' />
      <enumerator name='CPGD_COUNT_LOSS_CALLS' value='5' />
      <enumerator name='CPGD_COUNT_FORWARD_POINTS' value='6' />
      <enumerator name='CPGD_COUNT_ADJOINT_POINTS' value='7' />
    </enum-decl>
    <enum-decl name='cpgd_retraction' id='7699bcb0'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_RETRACTION_MIRROR' value='0' />
      <enumerator name='CPGD_RETRACTION_CANONICAL' value='1' />
      <enumerator name='CPGD_RETRACTION_INDUCED' value='2' />
    </enum-decl>
    <typedef-decl name='cpgd_counter' type-id='34f7209b' id='f5212497' />
    <typedef-decl name='cpgd_progress' type-id='9890f20f' id='49047ed2' />
    <typedef-decl name='cpgd_retraction' type-id='7699bcb0' id='43fb70f4' />
    <typedef-decl name='cpgd_stop' type-id='b9b212f5' id='a6b92029' />
    <pointer-type-def type-id='9efbfb11' size-in-bits='64' id='b9b212f5' />
    <pointer-type-def type-id='e0602eab' size-in-bits='64' id='9890f20f' />
    <pointer-type-def type-id='9c313c2d' size-in-bits='64' id='5d6479ae' />
    <class-decl name='cpgd_pool' is-struct='yes' visibility='default' id='8bf79f6d' is-declaration-only='yes' />
    <function-decl name='cpgd_set_tolerance' mangled-name='cpgd_set_tolerance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_tolerance@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_proof' mangled-name='cpgd_set_proof' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_proof@@CPGD_1.1'>
      <parameter type-id='411a86a9' />
      <parameter type-id='95e97e5e' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_flow_tolerance' mangled-name='cpgd_set_flow_tolerance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_flow_tolerance@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_step_limit' mangled-name='cpgd_set_step_limit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_step_limit@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_time_limit' mangled-name='cpgd_set_time_limit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_time_limit@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_seed' mangled-name='cpgd_set_seed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_seed@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='9c313c2d' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_retraction' mangled-name='cpgd_set_retraction' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_retraction@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='43fb70f4' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_progress' mangled-name='cpgd_set_progress' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_progress@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='49047ed2' />
      <parameter type-id='eaa32e2f' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_stop' mangled-name='cpgd_set_stop' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_stop@@CPGD_1.1'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a6b92029' />
      <parameter type-id='eaa32e2f' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_cache_limit' mangled-name='cpgd_set_cache_limit' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_cache_limit@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_batch_size' mangled-name='cpgd_set_batch_size' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_batch_size@@CPGD_1.1'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_pool' mangled-name='cpgd_set_pool' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_pool@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='4c63bdfa' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_count' mangled-name='cpgd_count' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_count@@CPGD_1.0'>
      <parameter type-id='810420d0' />
      <parameter type-id='f5212497' />
      <return type-id='9c313c2d' />
    </function-decl>
    <function-decl name='cpgd_get_traffic' mangled-name='cpgd_get_traffic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_get_traffic@@CPGD_1.0'>
      <parameter type-id='810420d0' />
      <parameter type-id='5d6479ae' />
      <parameter type-id='5d6479ae' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-type size-in-bits='64' id='9efbfb11'>
      <parameter type-id='eaa32e2f' />
      <return type-id='95e97e5e' />
    </function-type>
    <function-type size-in-bits='64' id='e0602eab'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <return type-id='95e97e5e' />
    </function-type>
  </abi-instr>
  <abi-instr address-size='64' path='solver.c' language='LANG_C11'>
    <enum-decl name='cpgd_numbers' id='35fee961'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_REAL' value='1' />
      <enumerator name='CPGD_COMPLEX' value='2' />
    </enum-decl>
    <typedef-decl name='cpgd_numbers' type-id='35fee961' id='ecabba55' />
    <typedef-decl name='cpgd_sum' type-id='5d917ca2' id='329f9814' />
    <pointer-type-def type-id='411a86a9' size-in-bits='64' id='ffc1c039' />
    <pointer-type-def type-id='0cbdade0' size-in-bits='64' id='5d917ca2' />
    <function-decl name='cpgd_solver_new' mangled-name='cpgd_solver_new' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_solver_new@@CPGD_1.0'>
      <parameter type-id='5a515d44' />
      <parameter type-id='0c1e7513' />
      <parameter type-id='6c72b0a1' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='ffc1c039' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_solver_with_amplitudes' mangled-name='cpgd_solver_with_amplitudes' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_solver_with_amplitudes@@CPGD_1.1'>
      <parameter type-id='5a515d44' />
      <parameter type-id='0c1e7513' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ecabba55' />
      <parameter type-id='6c72b0a1' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='ffc1c039' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_solver_free' mangled-name='cpgd_solver_free' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_solver_free@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <return type-id='48b5725f' />
    </function-decl>
    <function-decl name='cpgd_set_lambda' mangled-name='cpgd_set_lambda' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_lambda@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_loss' mangled-name='cpgd_set_loss' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_loss@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='6c72b0a1' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_terms' mangled-name='cpgd_set_terms' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_terms@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='ee21e71c' />
      <parameter type-id='a6370261' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_set_ranks' mangled-name='cpgd_set_ranks' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_set_ranks@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='329f9814' />
      <parameter type-id='eaa32e2f' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='steps.c' language='LANG_C11'>
    <function-decl name='cpgd_step_delayed' mangled-name='cpgd_step_delayed' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_delayed@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='b59d7dce' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_step_conic' mangled-name='cpgd_step_conic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_conic@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_step_mirror' mangled-name='cpgd_step_mirror' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_mirror@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_step_additive' mangled-name='cpgd_step_additive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_additive@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_step_two_phase' mangled-name='cpgd_step_two_phase' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_two_phase@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='b59d7dce' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_step_flow' mangled-name='cpgd_step_flow' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_flow@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_step_stochastic' mangled-name='cpgd_step_stochastic' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_stochastic@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='b59d7dce' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_suggest_steps' mangled-name='cpgd_suggest_steps' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_suggest_steps@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_step_adaptive' mangled-name='cpgd_step_adaptive' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_adaptive@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_fine_tune' mangled-name='cpgd_fine_tune' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_fine_tune@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='ff53cd50' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_step_frank_wolfe' mangled-name='cpgd_step_frank_wolfe' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_frank_wolfe@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_step_sliding' mangled-name='cpgd_step_sliding' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_step_sliding@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='degeneracy.c' language='LANG_C11'>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3432' is-declaration-only='yes' />
    <function-decl name='cpgd_squared_gradient_norm' mangled-name='cpgd_squared_gradient_norm' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_squared_gradient_norm@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_least_curvatures' mangled-name='cpgd_least_curvatures' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_least_curvatures@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_least_interaction' mangled-name='cpgd_least_interaction' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_least_interaction@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_slackness' mangled-name='cpgd_slackness' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_slackness@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='distance.c' language='LANG_C11'>
    <enum-decl name='cpgd_lipschitz_norm' id='6bf95e30'>
      <underlying-type type-id='9cac1fee' />
      <enumerator name='CPGD_LIPSCHITZ_SUM' value='0' />
      <enumerator name='CPGD_LIPSCHITZ_MAX' value='1' />
    </enum-decl>
    <typedef-decl name='cpgd_lipschitz_norm' type-id='6bf95e30' id='7516248c' />
    <function-decl name='cpgd_cone_distance' mangled-name='cpgd_cone_distance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_cone_distance@@CPGD_1.0'>
      <parameter type-id='5a515d44' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_wfr_distance' mangled-name='cpgd_wfr_distance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_wfr_distance@@CPGD_1.0'>
      <parameter type-id='5a515d44' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_bounded_lipschitz_distance' mangled-name='cpgd_bounded_lipschitz_distance' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_bounded_lipschitz_distance@@CPGD_1.0'>
      <parameter type-id='5a515d44' />
      <parameter type-id='7516248c' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
  <abi-instr address-size='64' path='expansion.c' language='LANG_C11'>
    <class-decl name='cpgd_solver' is-struct='yes' visibility='default' id='973a3433' is-declaration-only='yes' />
    <function-decl name='cpgd_local_moments' mangled-name='cpgd_local_moments' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_local_moments@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
    <function-decl name='cpgd_local_expansion' mangled-name='cpgd_local_expansion' visibility='default' binding='global' size-in-bits='64' elf-symbol-id='cpgd_local_expansion@@CPGD_1.0'>
      <parameter type-id='411a86a9' />
      <parameter type-id='a0eb0f08' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
      <parameter type-id='a6370261' />
      <parameter type-id='7408d286' />
      <return type-id='da325a9b' />
    </function-decl>
  </abi-instr>
</abi-corpus>
