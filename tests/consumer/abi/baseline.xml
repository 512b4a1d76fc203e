<abi-corpus version='2.1' architecture='elf-amd-x86_64' soname='libcpgd.so.1'>
  <elf-function-symbols>
    <elf-symbol name='cpgd_last_error' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_custom' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_squared' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_loss_weighted' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_coordinates' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_custom' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_features' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_model_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_custom' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_free' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_new' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_run' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_pool_workers' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
    <elf-symbol name='cpgd_version' version='CPGD_1.0' is-default-version='yes' type='func-type' binding='global-binding' visibility='default-visibility' is-defined='yes' />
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
  <abi-instr address-size='64' path='loss.c' language='LANG_C11'>
    <type-decl name='double' size-in-bits='64' id='a0eb0f08' />
    <type-decl name='int' size-in-bits='32' id='95e97e5e' />
    <class-decl name='cpgd_loss' is-struct='yes' visibility='default' id='a3ff5b19' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='cpgd_loss_ops' size-in-bits='448' is-struct='yes' visibility='default' id='0c6d4132'>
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
    </class-decl>
    <typedef-decl name='__uint64_t' type-id='f0981eeb' id='8910171f' />
    <typedef-decl name='cpgd_loss' type-id='a3ff5b19' id='28a7c60e' />
    <typedef-decl name='cpgd_loss_ops' type-id='0c6d4132' id='2393b4bd' />
    <typedef-decl name='uint64_t' type-id='8910171f' id='9c313c2d' />
    <qualified-type-def type-id='2393b4bd' const='yes' id='d38df00d' />
    <pointer-type-def type-id='d38df00d' size-in-bits='64' id='2f710d65' />
    <qualified-type-def type-id='a0eb0f08' const='yes' id='c80c3491' />
    <pointer-type-def type-id='c80c3491' size-in-bits='64' id='a6370261' />
    <pointer-type-def type-id='28a7c60e' size-in-bits='64' id='6c72b0a1' />
    <pointer-type-def type-id='6c72b0a1' size-in-bits='64' id='438bead1' />
    <pointer-type-def type-id='a0eb0f08' size-in-bits='64' id='7408d286' />
    <pointer-type-def type-id='adfcee10' size-in-bits='64' id='ec0e71ea' />
    <pointer-type-def type-id='d77fd08a' size-in-bits='64' id='6e07d70c' />
    <pointer-type-def type-id='c5c76c9c' size-in-bits='64' id='b7f9d8e6' />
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
    <function-type size-in-bits='64' id='adfcee10'>
      <parameter type-id='eaa32e2f' />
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
    <function-type size-in-bits='64' id='c5c76c9c'>
      <parameter type-id='eaa32e2f' />
      <return type-id='48b5725f' />
    </function-type>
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
  <abi-instr address-size='64' path='model.c' language='LANG_C11'>
    <type-decl name='bool' size-in-bits='8' id='c894953d' />
    <class-decl name='cpgd_model' is-struct='yes' visibility='default' id='2e22c0d3' is-declaration-only='yes'>
      </class-decl>
    <class-decl name='cpgd_model_ops' size-in-bits='1152' is-struct='yes' visibility='default' id='04153f80'>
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
        <var-decl name='flags' type-id='9c313c2d' visibility='default' />
      </data-member>
    </class-decl>
    <typedef-decl name='cpgd_model' type-id='2e22c0d3' id='6f3d172e' />
    <typedef-decl name='cpgd_model_ops' type-id='04153f80' id='1511829d' />
    <qualified-type-def type-id='6f3d172e' const='yes' id='7b4601fe' />
    <pointer-type-def type-id='7b4601fe' size-in-bits='64' id='e334e0bc' />
    <qualified-type-def type-id='1511829d' const='yes' id='351793cd' />
    <pointer-type-def type-id='351793cd' size-in-bits='64' id='7b1dd4a5' />
    <qualified-type-def type-id='a6370261' const='yes' id='9b369e3e' />
    <pointer-type-def type-id='9b369e3e' size-in-bits='64' id='6afad97c' />
    <pointer-type-def type-id='a6370261' size-in-bits='64' id='f3989c11' />
    <qualified-type-def type-id='b59d7dce' const='yes' id='d0fa5dde' />
    <pointer-type-def type-id='d0fa5dde' size-in-bits='64' id='ee21e71c' />
    <pointer-type-def type-id='ee21e71c' size-in-bits='64' id='155efa02' />
    <pointer-type-def type-id='6f3d172e' size-in-bits='64' id='0c1e7513' />
    <pointer-type-def type-id='0c1e7513' size-in-bits='64' id='4cf288bb' />
    <pointer-type-def type-id='596a2563' size-in-bits='64' id='e643956f' />
    <pointer-type-def type-id='4478fb6e' size-in-bits='64' id='f60ab7a8' />
    <pointer-type-def type-id='2e2b86d3' size-in-bits='64' id='724caf57' />
    <pointer-type-def type-id='bb5b8827' size-in-bits='64' id='99e72473' />
    <pointer-type-def type-id='3d6c4926' size-in-bits='64' id='6bdf6f90' />
    <pointer-type-def type-id='c781b0db' size-in-bits='64' id='5b16a34f' />
    <pointer-type-def type-id='850c0134' size-in-bits='64' id='d132866e' />
    <pointer-type-def type-id='48369311' size-in-bits='64' id='443a55ad' />
    <pointer-type-def type-id='90e953aa' size-in-bits='64' id='e41585bc' />
    <pointer-type-def type-id='16c3938a' size-in-bits='64' id='1f9bac84' />
    <pointer-type-def type-id='7ee67639' size-in-bits='64' id='db7eb22d' />
    <pointer-type-def type-id='a4dc031f' size-in-bits='64' id='1938e4f3' />
    <pointer-type-def type-id='b59d7dce' size-in-bits='64' id='78c01427' />
    <pointer-type-def type-id='eaa32e2f' size-in-bits='64' id='63e171df' />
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
    <function-type size-in-bits='64' id='596a2563'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='a6370261' />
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
    <function-type size-in-bits='64' id='16c3938a'>
      <parameter type-id='eaa32e2f' />
      <parameter type-id='b59d7dce' />
      <parameter type-id='a6370261' />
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
</abi-corpus>
