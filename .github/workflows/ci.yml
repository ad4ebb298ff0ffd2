name: CI

on:
  push:
    branches: [main]
    tags: ["*"]
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"
  VULKAN_SDK_VERSION: 1.4.309.0
  DXC_RELEASE: v1.8.2505

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-2025, macos-15]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      # .ci/run takes tools from conda-forge.
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - uses: Swatinem/rust-cache@v2

      - name: Run every check
        if: runner.os == 'Linux'
        run: .ci/run

      # The runner has no GPU. SwiftShader draws, and the SDK brings the validation layer and spirv-val.
      - name: Install Vulkan
        if: runner.os == 'Windows'
        uses: jakoch/install-vulkan-sdk-action@v1
        with:
          vulkan_version: ${{ env.VULKAN_SDK_VERSION }}
          install_runtime: true
          install_swiftshader: true
          swiftshader_destination: C:\swiftshader
          cache: true
      - name: Register the driver
        if: runner.os == 'Windows'
        shell: pwsh
        # The loader ignores VK_DRIVER_FILES in an elevated process.
        run: |
          reg add HKLM\SOFTWARE\Khronos\Vulkan\Drivers /v C:\swiftshader\vk_swiftshader_icd.json /t REG_DWORD /d 0 /f
          Add-Content $env:GITHUB_PATH "$env:VULKAN_SDK\runtime\x64"
      - name: Install Vulkan
        if: runner.os == 'macOS'
        run: |
          brew install molten-vk ninja spirv-tools vulkan-loader vulkan-validationlayers
          # The system strips DYLD_ variables from a shell, but looks here by itself.
          sudo mkdir -p /usr/local/lib
          sudo ln -sf "$(brew --prefix)"/lib/lib{vulkan*,VkLayer_khronos_validation}.dylib /usr/local/lib/
          echo "VK_ADD_LAYER_PATH=$(brew --prefix vulkan-validationlayers)/share/vulkan/explicit_layer.d" >>"$GITHUB_ENV"
      - name: Run the tests
        if: runner.os != 'Linux'
        run: cargo xtask test

      # Microsoft makes no build of DXC for macOS.
      - name: Compile HLSL with Microsoft's DXC
        if: runner.os != 'macOS'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          fetch() { gh release download "$DXC_RELEASE" --repo microsoft/DirectXShaderCompiler --pattern "$1" --output "$2"; }
          mkdir -p target/dxc
          if [[ $RUNNER_OS == Linux ]]; then
            fetch 'linux_dxc_*.tar.gz' dxc.tar.gz
            tar -xzf dxc.tar.gz -C target/dxc
            LD_LIBRARY_PATH=$(dirname "$(find "$PWD/target/dxc" -name libdxcompiler.so -print -quit)")
            export LD_LIBRARY_PATH
          else
            fetch 'dxc_*.zip' dxc.zip
            7z x -y -otarget/dxc dxc.zip
            export PATH=$PWD/target/dxc/bin/x64:$PATH
          fi
          cargo xtask with lavapipe -- cargo test --release --workspace --test library -- --ignored dxc_

  archive:
    if: github.ref_type == 'tag'
    strategy:
      matrix:
        include:
          # An older system, so that the programs need an older glibc.
          - { os: ubuntu-22.04, name: linux-x86_64 }
          - { os: windows-2025, name: windows-x86_64, rustflags: -C target-feature=+crt-static }
          - { os: macos-15, name: macos-arm64 }
    runs-on: ${{ matrix.os }}
    env:
      FOLDER: meshlet-${{ github.ref_name }}-${{ matrix.name }}
      RUSTFLAGS: ${{ matrix.rustflags }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo build --locked --release -p meshletize -p meshview
      - name: Pack
        run: |
          mkdir dist "$FOLDER"
          cp -R README.md LICENSE-APACHE LICENSE-MIT assets docs "$FOLDER"
          if [[ $RUNNER_OS == Windows ]]; then
            cp target/release/{meshletize,meshview}.exe "$FOLDER"
            7z a "dist/$FOLDER.zip" "$FOLDER"
          else
            cp target/release/{meshletize,meshview} "$FOLDER"
            tar -czf "dist/$FOLDER.tar.gz" "$FOLDER"
          fi
          "$FOLDER/meshletize" --version
          "$FOLDER/meshview" --version
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist/

  release:
    needs: [test, archive]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    env:
      GH_TOKEN: ${{ github.token }}
      GH_REPO: ${{ github.repository }}
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
          path: dist
      - run: |
          gh release view "$GITHUB_REF_NAME" || gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes
          gh release upload "$GITHUB_REF_NAME" dist/* --clobber
