subdir('abi')
