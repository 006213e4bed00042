import * as THREE from "three";
import { GPUComputationRenderer } from "three/examples/jsm/misc/GPUComputationRenderer.js";

const renderer = new THREE.WebGLRenderer();
renderer.setSize(4, 4);
renderer.debug.checkShaderErrors = false;
const camera = new THREE.PerspectiveCamera();
const lights = [THREE.DirectionalLight, THREE.PointLight, THREE.SpotLight, THREE.HemisphereLight];
export const scope = { THREE, GPUComputationRenderer, renderer };
export function compile(material) {
  const scene = new THREE.Scene().add(new THREE.Mesh(new THREE.PlaneGeometry(), material));
  renderer.compile(scene.add(...lights.map((Light) => new Light())), camera);
  material.dispose();
}
